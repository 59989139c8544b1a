// Takes a group of tables from claim to commit, trying again after faults that pass.
import { setTimeout as sleep } from 'node:timers/promises'
import { hasCode, PenstockError, say, toProblem } from '@penstock/core'
import type { Claim, LoadKey, Problem, Receipt } from '@penstock/core'
import {
  hasNoNewFiles,
  noteFilesLoaded,
  pendingLoadId,
  setLoadedFiles,
  takesFilesInTurn,
} from '../incremental/new-files.ts'
import { setBound } from '../incremental/set-bound.ts'
import { targetHasRows } from '../incremental/watermark.ts'
import { NotAccepted } from '../messages/dispatch.ts'
import { sendUnit } from '../messages/send-unit.ts'
import { describeAgain, describeTargetAgain, isIncremental, relationOf, schemaOf, type Unit } from '../plan/units.ts'
import { verifyUnit } from '../verify/verify-unit.ts'
import type { RunContext } from './context.ts'
import { loadUnit, type Loaded } from './load-unit.ts'
import { reportDone, reportFailed, reportSkipped, reportVerified, retryNotice } from './outcomes.ts'
import { isUpToDate, mapUnit } from './prepare-unit.ts'
import { addReceipts, NOTHING } from './receipts.ts'
import { OverErrorLimit } from './rejects.ts'
import { perTableSql } from './user-sql.ts'

export const RETRY_SECONDS = [0.25, 1, 2, 4, 8, 15, 30]
/** Up to this many rows, a table that must fail anyway is read again just to name the row at fault. */
const MOST_ROWS_TO_SEARCH = 200_000

/** Whether loading the unit twice leaves the same rows as loading it once. */
export function isRepeatable(unit: Unit, { action }: RunContext): boolean {
  const { mode, create } = unit.into.node
  return (
    action.kind !== 'sync' || isIncremental(unit) || mode === 'overwrite' || mode === 'upsert' || create === 'recreate'
  )
}

export function problemOf(error: unknown, signal: AbortSignal): Problem {
  return toProblem(signal.aborted ? new DOMException('', 'AbortError') : error)
}

function unknownOutcome({ targetName }: Unit): PenstockError {
  return new PenstockError(
    'unknown-outcome',
    say(
      `The last load of "${targetName}" was cut off while committing, and this user keeps no commit records, so it is not known whether its rows arrived.`,
      `上次写入“${targetName}”时在提交阶段中断，且该用户无权保存提交记录，因此无法确定数据是否已写入。`,
    ),
    say(
      'Look at the table, then start the job over (--start-over) if they did not.',
      '请检查该表；如果数据未写入，请重新完整运行（--start-over）。',
    ),
  )
}

class GroupRun {
  private readonly context: RunContext
  private units: readonly Unit[]
  private keys: readonly LoadKey[] = []
  private claim: Claim | undefined
  /** Loads that this run has begun. A commit of any other is an earlier run's. */
  private readonly begun = new Set<string>()
  /** By load id, what this run has committed so far of a table that it loads file by file. */
  private readonly soFar = new Map<string, Receipt>()
  private careful = false
  private attempts = 0
  private retries = 0

  constructor(units: readonly Unit[], context: RunContext) {
    this.units = units
    this.context = context
  }

  async run(): Promise<void> {
    for (; ; this.attempts++) {
      try {
        await this.begin()
        if (this.sendsMessages) await sendUnit(this.units[0]!, this.context)
        else if (!(await this.finishWithoutWriting())) while (await this.write()) await this.nextTurn()
        return
      } catch (error) {
        if (!(await this.recover(error))) return
      } finally {
        await this.claim?.release()
        this.claim = undefined
      }
    }
  }

  /** Only foreign keys put several tables in a group, so such a one is alone. */
  private get sendsMessages(): boolean {
    return this.units[0]!.into.sink.messenger !== undefined
  }

  private async begin(): Promise<void> {
    const { journal, signal, progress } = this.context
    signal.throwIfAborted()
    for (const unit of this.units) progress.update(unit, { status: 'running' })
    if (this.attempts > 0) {
      await sleep((RETRY_SECONDS[this.retries - 1] ?? 0) * 1000, undefined, { signal })
      await journal.raiseFence()
    }
    // Another shard may just have created or altered the target.
    if (this.attempts > 0 || this.units.some(({ shard }) => shard))
      this.units = await Promise.all(this.units.map(describeAgain))
  }

  private async nextTurn(): Promise<void> {
    await this.claim?.release()
    this.claim = undefined
    this.context.signal.throwIfAborted()
    await this.context.journal.raiseFence()
    this.careful = false
    this.units = await Promise.all(this.units.map(describeTargetAgain))
    for (const unit of this.units) this.context.progress.update(unit, { status: 'running' })
  }

  private async finishWithoutWriting(): Promise<boolean> {
    const { context } = this
    const { action, progress, journal, cursors } = context
    const [unit] = this.units as [Unit]
    if (action.kind === 'reset' || action.kind === 'adopt') {
      await (unit.from.node.onlyNewFiles ? setLoadedFiles : setBound)(unit, action.kind, context)
      progress.update(unit, { status: 'done' })
    } else if (action.kind === 'verify' && !action.repair) {
      const { mapping } = await mapUnit(unit, context)
      reportVerified(progress, unit, await context.inSlot(() => verifyUnit(unit, mapping, context)))
    } else if (action.kind === 'retry-rejected' && this.units.length === 1 && !(await cursors.get(unit)).rejected) {
      reportDone(progress, unit, NOTHING)
    } else {
      // Unfinished work may have left staging, which only a claim clears.
      const mayBeQuiet =
        action.kind === 'sync' &&
        isIncremental(unit) &&
        this.units.length === 1 &&
        !journal.followsUnfinished &&
        this.begun.size === 0
      const isQuiet = unit.from.node.onlyNewFiles ? hasNoNewFiles : isUpToDate
      if (!mayBeQuiet || !(await context.inSlot(() => isQuiet(unit, context)))) return false
      reportDone(progress, unit, { ...NOTHING, read: progress.of(unit).read })
    }
    return true
  }

  /** Says whether there is more to write. */
  private async write(): Promise<boolean> {
    const { context, careful } = this
    const { journal, progress } = context
    for (const unit of this.units) {
      relationOf(unit)
      journal.goOnWith(unit, await pendingLoadId(unit, context))
    }
    this.keys = this.units.map((unit) => ({
      id: journal.loadId(unit),
      table: unit.targetName,
      fence: journal.fence,
      sqlAfter: context.action.kind === 'sync' ? perTableSql(unit.into.node).sqlAfter : undefined,
    }))
    const claim = (this.claim = await this.units[0]!.into.sink.claim(this.keys))
    await journal.confirm()

    const loaded: [Unit, Loaded][] = []
    for (const [i, key] of this.keys.entries()) {
      const unit = await this.unlessCommitted(this.units[i]!, key, claim)
      if (!unit) continue
      const attempt = { claim, key, careful, alone: this.units.length === 1, first: !this.begun.has(key.id) }
      this.begun.add(key.id)
      loaded.push([unit, await loadUnit(unit, attempt, context)])
    }
    const staged = loaded.filter(([, { load }]) => !load.direct)
    for (const [unit] of staged) progress.update(unit, { status: 'committing' })
    if (this.mayEndUnknown(claim)) for (const [, { load }] of staged) await journal.beginCommit(load.id)
    if (staged.length > 0)
      await context.inSlot(() => claim.commit(staged.map(([, { load, receipt }]) => ({ load, receipt }))))
    const hasMore = loaded.some(([, { feed }]) => feed.hasMore)
    for (const [unit, { load, receipt, feed, bound }] of loaded) {
      if (!claim.recorded) await journal.saveLoad(load.id, { commit: receipt })
      await this.noteLanded(unit, receipt)
      await feed.afterCommit?.(receipt, bound)
      const earlier = this.soFar.get(load.id)
      const total = earlier ? addReceipts(earlier, receipt) : receipt
      if (hasMore) this.soFar.set(load.id, total)
      else if (feed.verifier) reportVerified(progress, unit, feed.verifier.result(receipt.written))
      else reportDone(progress, unit, total)
    }
    return hasMore
  }

  /** Whether a commit that is cut off can neither be looked up nor safely done again. */
  private mayEndUnknown(claim: Claim): boolean {
    return !claim.recorded && !this.units[0]!.into.manifest.sink?.idempotent
  }

  /** The unit, if it is still to be loaded. */
  private async unlessCommitted(unit: Unit, key: LoadKey, claim: Claim): Promise<Unit | undefined> {
    const { journal, progress, action } = this.context
    const repeatable = isRepeatable(unit, this.context)
    // The journal speaks for attempts that could keep no record, whatever this one can.
    const receipt = claim.committed.get(key.id) ?? journal.load(key.id).commit ?? (await this.forgotten(unit, key))
    const takesFiles = action.kind === 'sync' && unit.from.node.onlyNewFiles === true
    if (receipt === 'started' && (takesFiles ? journal.followsUnfinished || this.attempts > 0 : !repeatable))
      throw unknownOutcome(unit)
    if (receipt === undefined || receipt === 'started') return unit
    await this.noteLanded(unit, receipt)
    // A load that compares writes only what is still lacking. And only a crash holds a repeatable one back, so
    // that one table which always fails does not leave the others stale.
    const compares = isIncremental(unit) || action.kind !== 'sync'
    const inTurn = takesFilesInTurn(unit, this.context)
    if (this.begun.has(key.id) && action.kind !== 'verify' && !inTurn) reportDone(progress, unit, receipt)
    else if (!compares && (journal.crashed || !repeatable)) reportSkipped(progress, unit, receipt)
    else {
      await claim.reopen(key)
      await journal.saveLoad(key.id, {})
      return inTurn ? describeTargetAgain(unit) : describeAgain(unit)
    }
    return undefined
  }

  /** A commit that the target no longer shows. If the table is empty, the target wins, unless the job's SQL did that. */
  private async forgotten(unit: Unit, key: LoadKey): Promise<Receipt | undefined> {
    const { journal } = this.context
    const receipt = journal.landed(key.id)
    if (!receipt || (journal.crashed && unit.into.node.sqlAfter.length > 0)) return receipt
    if (!unit.existing) return undefined
    const mayHaveRows = targetHasRows(unit).catch(
      (error: unknown) => hasCode(error, 'denied', 'invalid') || Promise.reject(error),
    )
    return (await mayHaveRows) || receipt.written === 0 ? receipt : undefined
  }

  private async noteLanded(unit: Unit, receipt: Receipt): Promise<void> {
    const { journal } = this.context
    await noteFilesLoaded(unit, this.context)
    if (!isRepeatable(unit, this.context)) journal.noteLanded(journal.loadId(unit), receipt)
  }

  /** Whether to try again. If not, every unit has its last report. */
  private async recover(error: unknown): Promise<boolean> {
    const { signal, progress, journal } = this.context
    const { claim } = this
    const problem = problemOf(error, signal)
    const [first] = this.units as [Unit]
    // A shard that was down when the run was planned has no description to go on with.
    const passes = !signal.aborted && hasCode(error, 'transient', 'unreachable', 'busy') && this.units.every(schemaOf)
    const wait = RETRY_SECONDS[this.retries]
    if (passes && wait !== undefined && !(error instanceof NotAccepted)) {
      this.retries++
      progress.logTable(first, 'warn', retryNotice(problem, wait))
      return true
    }
    // After a fault that may pass, staging stays for the next run.
    const landed = passes ? undefined : await claim?.abandon().catch(() => undefined)
    if (claim && this.mayEndUnknown(claim) && hasCode(error, 'rejected', 'server', 'denied', 'query')) {
      for (const { id } of this.keys) await journal.saveLoad(id, {})
    }
    if (claim?.recorded && landed?.size === 0 && hasCode(error, 'query', 'server') && (await this.targetAppeared()))
      return true
    if (
      problem.code === 'rejected' &&
      !(error instanceof OverErrorLimit) &&
      !this.sendsMessages &&
      this.canSearchForRows()
    ) {
      this.careful = true
      progress.logTable(
        first,
        'warn',
        say(`${problem.message.en} Looking for the rows at fault.`, `${problem.message.zh}正在定位出错的行。`),
      )
      return true
    }
    for (const [i, unit] of this.units.entries()) await this.settle(unit, this.keys[i], problem, landed)
    return false
  }

  /** Whether another job has created the table since this one planned to. */
  private async targetAppeared(): Promise<boolean> {
    const [first] = this.units as [Unit]
    const exists = ({ existing, replaces }: Unit): boolean => existing !== undefined || replaces
    return !exists(first) && describeAgain(first).then(exists, () => false)
  }

  private canSearchForRows(): boolean {
    const { progress, settings, action } = this.context
    const [first] = this.units as [Unit]
    const { rows, ratio } = settings.errorLimit
    const isWorthIt =
      rows > 0 || Boolean(ratio) || action.kind === 'retry-rejected' || progress.of(first).read <= MOST_ROWS_TO_SEARCH
    // Rows that refer to each other are only valid together.
    const standAlone =
      this.units.length === 1 && !first.existing?.foreignKeys.some((key) => key.referencedTable === key.table)
    return !this.careful && !first.into.manifest.sink?.filesOnly && action.kind !== 'verify' && isWorthIt && standAlone
  }

  private async settle(
    unit: Unit,
    key: LoadKey | undefined,
    problem: Problem,
    landed: ReadonlyMap<string, Receipt> | undefined,
  ): Promise<void> {
    const { progress } = this.context
    const { status } = progress.of(unit)
    if (status === 'skipped' || status === 'done') return
    const receipt = key && this.begun.has(key.id) ? landed?.get(key.id) : undefined
    if (receipt) await this.noteLanded(unit, receipt)
    if (takesFilesInTurn(unit, this.context)) {
      reportFailed(progress, unit, problem)
      return progress.update(unit, { written: this.soFar.get(key?.id ?? '')?.written ?? 0 })
    }
    if (receipt) reportDone(progress, unit, receipt)
    // A stop may have come between a new table and its SQL, which the next run then finishes.
    if (!receipt || problem.code !== 'stopped' || perTableSql(unit.into.node).sqlAfter?.length)
      reportFailed(progress, unit, problem)
  }
}

/** Each unit's outcome is in its report. */
export function runGroup(units: readonly Unit[], context: RunContext): Promise<void> {
  return new GroupRun(units, context).run()
}
