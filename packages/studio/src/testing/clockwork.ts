// One studio for a file's tests, with the test in the place of the clock and of the workers.
import { databaseSyncJob, say, type DatabaseSync, type ProblemCode } from '@penstock/core'
import { afterAll, afterEach, beforeAll } from 'vitest'
import type { Client } from '../api/client.ts'
import type { Run } from '../api/contract.ts'
import { endAttempt } from '../runs/retries.ts'
import type { Ending } from '../runs/write.ts'
import { tick } from '../schedules/tick.ts'
import { claimRun, writeAs, type Attempt } from '../worker/attempt.ts'
import { testStudio, type TestStudio } from './test-studio.ts'

export function failure(code: ProblemCode = 'server'): Ending {
  return { status: 'failed', error: { code, message: say('It broke.', '出错了。') } }
}

export class Clockwork {
  app!: TestStudio
  #connection = ''
  #jobs = 0

  constructor() {
    beforeAll(async () => {
      this.app = await testStudio()
      const options = { host: '127.0.0.1', user: 'unused' }
      this.#connection = (
        await this.client.createConnection({ body: { name: 'Db', connector: 'postgres', options } })
      ).id
    })
    afterEach(() => this.app.studio.db.$executeRaw`DELETE FROM "Node"`)
    afterAll(() => this.app[Symbol.asyncDispose]())
  }

  get client(): Client {
    return this.app.client
  }

  /** A job with one submitted version. */
  async job({ source, sink, ...rest }: DatabaseSync = {}, name = `Job ${++this.#jobs}`): Promise<{ id: string }> {
    const connection = this.#connection
    const document = databaseSyncJob({
      ...rest,
      source: { allTables: true, connection, ...source },
      sink: { connection, schema: 'copy', ...sink },
    })
    const { id } = await this.client.createJob({ body: { name, document } })
    await this.client.submitVersion({ params: { id }, body: { baseRevision: 1 } })
    return { id }
  }

  tick(time?: string): Promise<void> {
    return tick(this.app.studio, time === undefined ? undefined : Date.parse(time))
  }

  take(group = 'default'): Promise<Attempt | undefined> {
    const worker = { id: 'test', name: 'test:1', group, concurrency: 1, disk: 'test', taskSlots: 1 }
    return claimRun(this.app.studio, worker)
  }

  /** Takes every run that a worker may. */
  async takeAll(): Promise<Attempt[]> {
    const attempt = await this.take()
    return attempt ? [attempt, ...(await this.takeAll())] : []
  }

  async end(attempt: Attempt | undefined, ending: Ending = { status: 'succeeded' }): Promise<void> {
    await writeAs(this.app.studio, attempt!, (tx) => endAttempt(tx, attempt!.id, ending))
    await this.tick()
  }

  /** Oldest first. */
  async runsOf({ id }: { readonly id: string }): Promise<Run[]> {
    return (await this.client.listRuns({ query: { jobId: id, limit: 200 } })).runs.toReversed()
  }

  async logOf({ id }: { readonly id: string }): Promise<string> {
    return (await this.client.listRunLogs({ params: { id } })).lines.map(({ message }) => message.en).join('\n')
  }
}
