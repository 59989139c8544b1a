import type { RunRequest, StateEntry, StateStore } from '@penstock/core'
import { expect, test } from 'vitest'
import { Journal } from './journal.ts'

test('a crashed run’s overwrites are trusted only until a run with other parameters has begun', async () => {
  const entries = new Map<string, StateEntry>()
  const store: StateStore = {
    list: async () => [...entries.values()],
    put: async (key, value, revision) => Boolean(entries.set(key, { key, value, revision: revision + 1 })),
    remove: async () => {},
    keepRejects: async () => {},
  }
  const startAndDie = async (runId: string, day: string) => {
    const journal = await Journal.open(store, { jobKey: 'job', runId } as RunRequest, { day })
    await journal.start()
    return { resumed: journal.resumed, crashed: journal.crashed }
  }
  await startAndDie('a', '1')
  expect(await startAndDie('b', '1')).toEqual({ resumed: true, crashed: true })
  expect(await startAndDie('c', '2')).toEqual({ resumed: false, crashed: false })
  expect(await startAndDie('d', '1')).toEqual({ resumed: true, crashed: false })
})
