// What a job remembers of its unfinished work. The target's own records say what was committed; this says which
// records to ask about, and holds the fence.
import { randomUUID } from 'node:crypto'
import {
  PenstockError,
  say,
  type Receipt,
  type RunReport,
  type RunRequest,
  type Split,
  type StateStore,
} from '@penstock/core'
import { shortHash, type Unit } from '../plan/units.ts'

interface RunState {
  readonly runId: string
  readonly status: 'running' | 'ended' | 'finished'
  readonly fence: number
  /** Names appended loads until a run finishes, since appending twice would double their rows. */
  readonly lineage: string
  /** Names loads that are safe to repeat. Only a crash keeps it, so a table that always fails holds no other back. */
  readonly epoch: string
  readonly report?: RunReport
}

export interface LoadState {
  readonly splits?: readonly Split[]
  /** For a target that keeps no commit records. */
  readonly commit?: 'started' | Receipt
}

export class Journal {
  /** Whether an earlier run left work unfinished. */
  readonly resumed: boolean
  /** Set when this very run has already finished, and only its caller did not hear of it. */
  readonly finishedReport: RunReport | undefined
  private readonly store: StateStore
  private readonly prefix: string
  private readonly previous: RunState | undefined
  private readonly entries: Map<string, { value: unknown; revision: number }>
  private state: RunState
  private lastWrite: Promise<unknown> = Promise.resolve()

  private constructor(store: StateStore, prefix: string, entries: Journal['entries'], request: RunRequest) {
    const previous = entries.get('run')?.value as RunState | undefined
    const sameRun = previous?.runId === request.runId
    const goesOn = previous !== undefined && previous.status !== 'finished' && (sameRun || !request.startOver)
    this.store = store
    this.prefix = prefix
    this.entries = entries
    this.previous = previous
    this.resumed = goesOn
    this.finishedReport = sameRun ? previous.report : undefined
    this.state = {
      runId: request.runId,
      status: 'running',
      fence: (previous?.fence ?? 0) + 1,
      lineage: goesOn ? previous.lineage : randomUUID(),
      epoch: goesOn && previous.status === 'running' ? previous.epoch : randomUUID(),
    }
  }

  static async open(store: StateStore, request: RunRequest): Promise<Journal> {
    const prefix = `${request.jobKey}/`
    const entries = (await store.list(prefix)).map(
      ({ key, value, revision }) =>
        [key.slice(prefix.length), { value: JSON.parse(value) as unknown, revision }] as const,
    )
    return new Journal(store, prefix, new Map(entries), request)
  }

  get fence(): number {
    return this.state.fence
  }

  /** Must come before anything is written to a target. */
  start(): Promise<void> {
    return this.put('run', this.state)
  }

  /** For trying a table again within the run. */
  async raiseFence(): Promise<void> {
    const state = { ...this.state, fence: this.state.fence + 1 }
    this.state = state
    await this.put('run', state)
  }

  loadId(unit: Unit, state = this.state): string {
    return shortHash(isRepeatable(unit) ? state.epoch : state.lineage, unit.key)
  }

  load(id: string): LoadState {
    return this.entries.get(`load/${id}`)?.value ?? {}
  }

  saveLoad(id: string, state: LoadState): Promise<void> {
    return this.put(`load/${id}`, state)
  }

  /** Ends the run. Returns, for each unit, the ids of loads that no run will ask about again. */
  async end(report: RunReport): Promise<(unit: Unit) => string[]> {
    const finished = report.status === 'succeeded'
    await this.put('run', {
      ...this.state,
      status: finished ? 'finished' : 'ended',
      report: finished ? report : undefined,
    })
    if (finished && [...this.entries.keys()].some((key) => key.startsWith('load/')))
      await this.store.remove(`${this.prefix}load/`)
    return (unit) => {
      const own = this.loadId(unit)
      const earlier = this.previous && this.loadId(unit, this.previous)
      const isDone = report.tables.length > 0 && (finished || isRepeatable(unit))
      return [...(isDone ? [own] : []), ...(earlier && earlier !== own ? [earlier] : [])]
    }
  }

  /** Writes go one after another, each on the revision that the last one left. */
  private put(key: string, value: unknown): Promise<void> {
    const write = async (): Promise<void> => {
      const revision = this.entries.get(key)?.revision ?? 0
      if (!(await this.store.put(this.prefix + key, JSON.stringify(value), revision))) {
        throw new PenstockError(
          'fenced',
          say('A later run of this job has taken over.', '此作业已由之后的运行接管。'),
          say('See that run for the result.', '请查看该运行的结果。'),
        )
      }
      this.entries.set(key, { value, revision: revision + 1 })
    }
    const written = this.lastWrite.then(write, write)
    this.lastWrite = written
    return written
  }
}

export function isRepeatable({ into }: Unit): boolean {
  return into.node.mode !== 'append'
}
