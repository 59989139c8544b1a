import { openEndpoint } from '@penstock/connectors'
import type { Message } from '@penstock/core'
import { expect, test } from 'vitest'
import type { OpenConnection } from './conformance/message-checks.ts'
import { describeMessageConformance, describeSourceConformance, runMessageCheck } from './conformance/suite.ts'
import { generatorDriver } from './drivers/generator.ts'
import { httpSinkDriver, httpSourceDriver } from './drivers/http.ts'
import { wecomDriver } from './drivers/wecom.ts'

for (const driver of [generatorDriver, httpSourceDriver]) describeSourceConformance(driver)
for (const driver of [httpSinkDriver, wecomDriver]) describeMessageConformance(driver)

function changingMessages(change: (message: Message) => Message): OpenConnection {
  return async (...given) => {
    const { sink, ...endpoint } = await openEndpoint(...given)
    return {
      ...endpoint,
      sink: {
        ...sink!,
        messenger: (mailing) => ({
          writers: 1,
          pack: (batch) => [...sink!.messenger!(mailing).pack(batch)].map(change),
        }),
      },
    }
  }
}

test.each<[string, string, (message: Message) => Message]>([
  [
    'counts fewer rows than it sends',
    'once a message is sent, the receiver has exactly the rows that it counts',
    (message) => ({ ...message, rows: 1 }),
  ],
  [
    'takes a refusal for success',
    'a refused message fails, with a remedy and without the secret',
    (message) => ({ ...message, send: () => message.send().catch(() => {}) }),
  ],
])('the conformance suite catches a sink that %s', async (_, check, change) => {
  await expect(runMessageCheck(httpSinkDriver, check, changingMessages(change))).rejects.toMatchObject({
    name: 'AssertionError',
  })
})
