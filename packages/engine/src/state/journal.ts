// What a job remembers between runs. The target's own records say what was committed; this says which records to
// ask about, and holds the fence.
import { randomUUID } from 'node:crypto'
import { journalKey, PenstockError, say } from '@penstock/core'
import type { JournalHead, Receipt, RunReport, RunRequest, Split, StateStore, Turn } from '@penstock/core'
import { shortHash, type Unit } from '../plan/units.ts'
import { Entries } from './entries.ts'

/** The values of the parameters that say which rows a run takes and where they go. */
type Work = Readonly<Record<string, string>>

/** This many unfinished runs are kept whose parameters or time were other than the last run's. */
const MOST_SET_ASIDE = 100

type Lineage = JournalHead & Pick<RunState, 'lineage' | 'sqlDone' | 'landed' | 'work' | 'times' | 'passedOver'>

interface RunState extends JournalHead {
  readonly runId: string
  readonly work?: Work
  /** Those of the lineage's first run and of its last. */
  readonly times?: readonly number[]
  /** A run with the same parameters has since done work of its own, so only a run for one of `times` goes on. */
  readonly passedOver?: boolean
  readonly setAside?: readonly Lineage[]
  readonly fence: number
  /** Names the loads of every run up to and including the one that finishes. */
  readonly lineage: string
  /** Hashes of the users' statements that this lineage has run. */
  readonly sqlDone: readonly string[]
  readonly finishedRuns: number
  /** By load id, the appends of a run that had landed every table, and gone on to its last SQL or its clean-up. */
  readonly landed?: Readonly<Record<string, Receipt>>
  readonly report?: RunReport
}

export interface LoadState {
  readonly splits?: readonly Split[]
  /** The bound noted before those splits were read. */
  readonly bound?: string
  /** The sink's own. */
  readonly note?: unknown
  /** For a target that keeps no commit records. */
  readonly commit?: 'started' | Receipt
}

export function takenOver(): PenstockError {
  return new PenstockError(
    'fenced',
    say('A later run of this job has taken over.', '此作业已由之后的运行接管。'),
    say('See that run for the result.', '请查看该运行的结果。'),
  )
}

export class Journal {
  readonly jobKey: string
  /** Whether an earlier run left work unfinished. */
  readonly resumed: boolean
  readonly crashed: boolean
  /** The last run's parameters, if it did not finish and this run's differ. Empty if only its time does. */
  readonly setAside: Work | undefined
  /** Whether the last run may have left staging or a commit in doubt, even if its work is not this run's. */
  readonly followsUnfinished: boolean
  /** Set when this very run has already finished, and only its caller did not hear of it. */
  readonly finishedReport: RunReport | undefined
  private readonly entries: Entries
  /** Each kind of action has runs of its own, so that it leaves an interrupted sync as it is. */
  private readonly runKey: string
  private readonly loadFolder: string
  private readonly landings = new Map<string, Receipt>()
  private readonly borrowedIds = new Map<string, string>()
  private readonly ownIds = new Set<string>()
  /** The lineage that this run goes on with or replaces. */
  private readonly earlier: string | undefined
  private state: RunState

  private constructor(entries: Entries, { jobKey, runId, startOver, action, inputs }: RunRequest, work: Work) {
    const kind = action?.kind ?? 'sync'
    this.entries = entries
    this.jobKey = jobKey
    this.runKey = journalKey(kind)
    this.loadFolder = `${kind}/load/`
    const previous = entries.get(this.runKey) as RunState | undefined
    const sameRun = previous?.runId === runId
    const lineages = previous ? [previous, ...(previous.setAside ?? [])] : []
    const unfinished = lineages.filter(({ status }) => status !== 'finished')
    const isSameWork = (other: Lineage): boolean =>
      Object.entries(other.work ?? {}).every(([name, value]) => (work[name] ?? value) === value)
    const alike = unfinished.filter(isSameWork)
    const time = inputs?.time
    const earlier = sameRun
      ? previous
      : (alike.find(({ times }) => times === undefined || (time !== undefined && times.includes(time))) ??
        alike.find(({ passedOver }) => !passedOver && !inputs?.isFiring))
    const goesOn = earlier !== undefined && earlier.status !== 'finished' && (sameRun || !startOver)
    const others = unfinished.filter((other) => other !== earlier)
    if (previous && kind === 'sync' && others.includes(previous))
      this.setAside = alike.includes(previous) ? {} : previous.work
    this.earlier = (earlier ?? (previous?.status === 'finished' ? previous : undefined))?.lineage
    this.resumed = goesOn && kind === 'sync'
    this.followsUnfinished = this.resumed || (this.setAside !== undefined && !startOver)
    this.crashed = goesOn && earlier.status === 'running'
    this.finishedReport = sameRun ? previous.report : undefined
    this.state = {
      runId,
      work,
      // As `ended` even after a crash, since this run may overwrite what they did.
      setAside: others.slice(0, MOST_SET_ASIDE).map((other) => ({
        runId: other.runId,
        status: 'ended',
        lineage: other.lineage,
        sqlDone: other.sqlDone,
        landed: other.landed,
        work: other.work,
        times: other.times,
        passedOver: other.passedOver || alike.includes(other),
      })),
      times: [goesOn ? earlier.times?.[0] : undefined, time].filter((each) => each !== undefined),
      status: 'running',
      fence: (previous?.fence ?? 0) + 1,
      lineage: goesOn ? earlier.lineage : randomUUID(),
      sqlDone: goesOn ? earlier.sqlDone : [],
      finishedRuns: previous?.finishedRuns ?? 0,
      landed: goesOn ? earlier.landed : undefined,
    }
  }

  static async open(store: StateStore, request: RunRequest, work: Work): Promise<Journal> {
    return new Journal(await Entries.read(store, `${request.jobKey}/`, takenOver), request, work)
  }

  get fence(): number {
    return this.state.fence
  }

  get work(): Work | undefined {
    return this.state.work
  }

  get finishedRuns(): number {
    return this.state.finishedRuns
  }

  /** Must come before anything is written to a target. */
  start(): Promise<void> {
    return this.change({})
  }

  /** For trying a table again within the run. */
  raiseFence(): Promise<void> {
    return this.change({ fence: this.state.fence + 1 })
  }

  /** Fails if a later run has started. After a claim, this proves that any later run will find and fence it. */
  confirm(): Promise<void> {
    return this.entries.confirm(this.runKey)
  }

  /**
   * Runs `work` unless this lineage already has, since it may clear rows that a resumed run will not load again.
   * If it `prepares` the targets, work that is set aside must run it again, having lost what it had prepared.
   */
  async once(what: unknown, prepares: boolean, work: (turn: Turn) => Promise<void>): Promise<boolean> {
    const key = shortHash(what)
    if (this.state.sqlDone.includes(key)) return false
    await this.confirm()
    await this.saveLandings()
    if (prepares) {
      const without = (other: Lineage): Lineage => ({ ...other, sqlDone: other.sqlDone.filter((done) => done !== key) })
      await this.change({ setAside: this.state.setAside?.map(without) })
    }
    await work({ job: this.jobKey, confirm: () => this.confirm() }).catch(async (error: unknown) => {
      // If a later run ended the connection, that is the reason to give.
      await this.confirm()
      throw error
    })
    await this.change({ sqlDone: [...this.state.sqlDone, key] })
    return true
  }

  loadId(unit: Unit): string {
    const id = this.borrowedIds.get(unit.key) ?? shortHash(this.state.lineage, unit.key)
    this.ownIds.add(id)
    return id
  }

  /** Gives the unit's load the id of one whose outcome must be learnt, whatever lineage began it. */
  goOnWith(unit: Unit, id: string | undefined): void {
    if (id !== undefined) this.borrowedIds.set(unit.key, id)
  }

  /** This run's id for the unit's load, and the last run's. */
  loadIds(unit: Unit): string[] {
    return [...new Set([this.loadId(unit), shortHash(this.earlier ?? this.state.lineage, unit.key)])]
  }

  load(id: string): LoadState {
    return this.entries.get(this.loadFolder + id) ?? {}
  }

  saveLoad(id: string, state: LoadState): Promise<void> {
    return this.entries.put(this.loadFolder + id, state)
  }

  /** For a target that keeps no records, and so no fence: only this check keeps a replaced run from committing. */
  async beginCommit(id: string): Promise<void> {
    await this.confirm()
    await this.saveLoad(id, { commit: 'started' })
    await this.confirm()
  }

  /** Notes a load that must not be done twice, for when the target can no longer show it. */
  noteLanded(id: string, receipt: Receipt): void {
    this.landings.set(id, receipt)
  }

  landed(id: string): Receipt | undefined {
    return this.state.landed?.[id]
  }

  /** A run has finished only once `cleanUp` has: whoever sees it die before then will run it again. */
  async end(report: RunReport, cleanUp: () => Promise<void>): Promise<void> {
    // Even a run that has been replaced clears up: it may have set the ledger up again.
    if (report.status !== 'succeeded') return this.change({ status: 'ended' }).finally(cleanUp)
    await this.saveLandings()
    await cleanUp()
    await this.change({ status: 'finished', report, finishedRuns: this.state.finishedRuns + 1, landed: undefined })
    // Work that is set aside still needs what was noted of its loads.
    for (const id of this.state.setAside?.length ? this.ownIds : [''])
      await this.entries.removeUnder(this.loadFolder + id)
  }

  private async saveLandings(): Promise<void> {
    if (this.landings.size > 0) await this.change({ landed: Object.fromEntries(this.landings) })
  }

  private change(change: Partial<RunState>): Promise<void> {
    this.state = { ...this.state, ...change }
    return this.entries.put(this.runKey, this.state)
  }
}
