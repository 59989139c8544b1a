// Takes a group of tables from claim to commit, trying again after faults that pass.
import { setTimeout as sleep } from 'node:timers/promises'
import { formatCount, hasCode, PenstockError, problemText, say, toProblem } from '@penstock/core'
import type { Claim, FinishedLoad, LoadKey, Problem, Receipt } from '@penstock/core'
import { describeAgain, relationOf, type Unit } from '../plan/units.ts'
import type { RunContext } from './context.ts'
import { isRepeatable } from './journal.ts'
import { loadUnit } from './load-unit.ts'
import { zeroDateCount } from './receipts.ts'
import { OverErrorLimit } from './rejects.ts'

const RETRY_SECONDS = [0.25, 1, 2, 4, 8, 15, 30]
/** Up to this many rows, a table that must fail anyway is read again just to name the row at fault. */
const MOST_ROWS_TO_SEARCH = 200_000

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
  private careful = false
  private attempts = 0
  private retries = 0

  constructor(units: readonly Unit[], context: RunContext) {
    this.units = units
    this.context = context
  }

  async run(): Promise<void> {
    for (const unit of this.units) this.context.progress.update(unit, { status: 'running' })
    for (; ; this.attempts++) {
      let claim: Claim | undefined
      try {
        claim = await this.claim()
        return await this.load(claim)
      } catch (error) {
        if (!(await this.recover(error, claim))) return
      } finally {
        await claim?.release()
      }
    }
  }

  private async claim(): Promise<Claim> {
    const { journal, signal, progress } = this.context
    signal.throwIfAborted()
    if (this.attempts > 0) {
      await sleep((RETRY_SECONDS[this.retries - 1] ?? 0) * 1000, undefined, { signal })
      await journal.raiseFence()
      this.units = await Promise.all(this.units.map(describeAgain))
      for (const unit of this.units) progress.update(unit, { status: 'running' })
    }
    for (const unit of this.units) relationOf(unit)
    const { fence } = journal
    this.keys = this.units.map((unit) => ({ id: journal.loadId(unit), table: unit.targetName, fence }))
    return this.units[0]!.into.sink.claim(this.keys)
  }

  private committedBefore(unit: Unit, id: string, claim: Claim): Receipt | undefined {
    if (claim.recorded) return claim.committed.get(id)
    const { commit } = this.context.journal.load(id)
    if (commit !== 'started') return commit
    if (isRepeatable(unit)) return undefined
    throw unknownOutcome(unit)
  }

  private async load(claim: Claim): Promise<void> {
    const { context, careful } = this
    const loaded: [Unit, FinishedLoad][] = []
    for (const [i, unit] of this.units.entries()) {
      const key = this.keys[i]!
      const earlier = this.committedBefore(unit, key.id, claim)
      if (!earlier) {
        const attempt = { claim, key, careful, alone: this.units.length === 1, first: this.attempts === 0 }
        loaded.push([unit, await loadUnit(unit, attempt, context)])
      } else if (context.progress.of(unit).read > 0) this.done(unit, earlier)
      else this.skipped(unit, earlier)
    }
    const staged = loaded.filter(([, { load }]) => !load.direct)
    for (const [unit] of staged) context.progress.update(unit, { status: 'committing' })
    if (staged.length > 0) await context.inSlot(() => claim.commit(staged.map(([, finished]) => finished)))
    for (const [unit, { load, receipt }] of loaded) {
      if (!claim.recorded) await context.journal.saveLoad(load.id, { commit: receipt })
      this.done(unit, receipt)
    }
  }

  /** Whether to try again. If not, every unit has its last report. */
  private async recover(error: unknown, claim: Claim | undefined): Promise<boolean> {
    const { signal, progress, journal, settings } = this.context
    const problem = toProblem(signal.aborted ? new DOMException('', 'AbortError') : error)
    const [first] = this.units as [Unit]
    const passes = !signal.aborted && hasCode(error, 'transient', 'unreachable', 'busy')
    const wait = RETRY_SECONDS[this.retries]
    if (passes && wait !== undefined) {
      this.retries++
      progress.logTable(
        first,
        'warn',
        say(`${problem.message.en} Trying again in ${wait} s.`, `${problem.message.zh}${wait} 秒后重试。`),
      )
      return true
    }
    // After a fault that may pass, staging stays for the next run. After a takeover, it is no longer ours.
    const landed = passes || problem.code === 'fenced' ? undefined : await claim?.abandon().catch(() => undefined)
    if (claim && !claim.recorded && hasCode(error, 'rejected', 'server', 'denied')) {
      for (const { id } of this.keys) await journal.saveLoad(id, {})
    }
    const { rows, ratio } = settings.errorLimit
    const worthSearching = rows > 0 || Boolean(ratio) || progress.of(first).read <= MOST_ROWS_TO_SEARCH
    // Rows that refer to each other are only valid together.
    const canSearch =
      this.units.length === 1 && !first.existing?.foreignKeys.some((key) => key.referencedTable === key.table)
    if (
      problem.code === 'rejected' &&
      !(error instanceof OverErrorLimit) &&
      !this.careful &&
      canSearch &&
      worthSearching
    ) {
      this.careful = true
      progress.logTable(
        first,
        'warn',
        say(`${problem.message.en} Looking for the rows at fault.`, `${problem.message.zh}正在定位出错的行。`),
      )
      return true
    }
    for (const [i, unit] of this.units.entries()) {
      const receipt = landed?.get(this.keys[i]?.id ?? '')
      if (progress.of(unit).status === 'skipped') continue
      if (receipt) this.done(unit, receipt)
      else this.failed(unit, problem)
    }
    return false
  }

  private done(unit: Unit, receipt: Receipt): void {
    const { progress } = this.context
    const { read, written, rejected } = receipt
    const zeroDates = zeroDateCount(receipt)
    progress.update(unit, { status: 'done', read, written, rejected, zeroDates })
    const { seconds } = progress.of(unit)
    const name = unit.targetName
    progress.logTable(
      unit,
      'info',
      say(
        `wrote ${formatCount(written)} rows to "${name}" in ${seconds} s.`,
        `已向“${name}”写入 ${formatCount(written)} 行，用时 ${seconds} 秒。`,
      ),
    )
    if (rejected > 0)
      progress.logTable(
        unit,
        'warn',
        say(
          `${formatCount(rejected)} rows were rejected and kept aside.`,
          `${formatCount(rejected)} 行被拒绝并已另行保存。`,
        ),
      )
    if (zeroDates > 0)
      progress.logTable(
        unit,
        'warn',
        say(
          `${formatCount(zeroDates)} all-zero dates became NULL.`,
          `${formatCount(zeroDates)} 个全零日期已写为 NULL。`,
        ),
      )
  }

  private skipped(unit: Unit, { written }: Receipt): void {
    const { progress } = this.context
    progress.update(unit, { status: 'skipped' })
    progress.logTable(
      unit,
      'warn',
      say(
        `skipped: an unfinished earlier run already committed its ${formatCount(written)} rows.`,
        `已跳过：之前未完成的运行已提交其 ${formatCount(written)} 行数据。`,
      ),
    )
  }

  private failed(unit: Unit, error: Problem): void {
    const { progress } = this.context
    if (error.code === 'stopped') return progress.update(unit, { status: 'stopped' })
    progress.update(unit, { status: 'failed', error })
    progress.logTable(unit, 'error', say(problemText(error, 'en'), problemText(error, 'zh')))
  }
}

/** Never fails: each unit's outcome is in its report. */
export function runGroup(units: readonly Unit[], context: RunContext): Promise<void> {
  return new GroupRun(units, context).run()
}
