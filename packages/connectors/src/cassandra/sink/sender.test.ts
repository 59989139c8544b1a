import { errors, types } from 'cassandra-driver'
import { expect, test } from 'vitest'
import type { Cluster } from '../cluster.ts'
import type { Bound } from '../driver.ts'
import { Sender } from './sender.ts'

test('a write that timed out is sent again with a later timestamp, which is still before the next row’s', async () => {
  const sent: number[] = []
  const execute = async (_: string, __: unknown, { bound }: { bound: Bound }): Promise<void> => {
    if (sent.push(bound.timestamp) === 1) throw new errors.ResponseError(types.responseErrorCodes.writeTimeout, 'late')
  }
  // A server whose clock is a day ahead of this machine's.
  const now = Date.now() + 86_400_000
  const cluster = { client: async () => ({ execute }), now: async () => now, context: {} }
  const sender = await Sender.open(cluster as unknown as Cluster, 1)
  const [timestamp, next] = [sender.nextTimestamp(), sender.nextTimestamp()]
  await sender.send({ cql: '', values: new Uint8Array(), count: 0, consistency: 1, timestamp })
  expect(sent).toEqual([timestamp, timestamp + 1])
  expect(timestamp).toBeGreaterThan(now * 1_000)
  expect(next).toBeGreaterThan(timestamp + 3)
})
