// A unit's last report and log line.
import {
  formatCount,
  problemText,
  say,
  type Localized,
  type Problem,
  type Receipt,
  type Verification,
} from '@penstock/core'
import { describeValues } from '../plan/fill-job.ts'
import type { Unit } from '../plan/units.ts'
import { differencesProblem, verificationSummary } from '../verify/verify-unit.ts'
import type { Progress } from './progress.ts'
import { zeroDateCount } from './receipts.ts'

export function rowCount(count: number): string {
  return `${formatCount(count)} ${count === 1 ? 'row' : 'rows'}`
}

export function retryNotice({ message }: Problem, seconds: number): Localized {
  return say(`${message.en} Trying again in ${seconds} s.`, `${message.zh}${seconds} 秒后重试。`)
}

export function reportDone(progress: Progress, unit: Unit, receipt: Receipt): void {
  const { read, written, rejected, skipped, merged } = receipt
  const zeroDates = zeroDateCount(receipt)
  progress.update(unit, { status: 'done', read, written, rejected, zeroDates, skipped, merged })
  const { seconds, target } = progress.of(unit)
  progress.logTable(
    unit,
    'info',
    unit.into.sink.messenger
      ? say(`sent ${rowCount(written)} in ${seconds} s.`, `已发送 ${formatCount(written)} 行，用时 ${seconds} 秒。`)
      : say(
          `wrote ${rowCount(written)} to "${target}" in ${seconds} s.`,
          `已向“${target}”写入 ${formatCount(written)} 行，用时 ${seconds} 秒。`,
        ),
  )
  if (rejected > 0)
    progress.logTable(
      unit,
      'warn',
      say(`${rowCount(rejected)} rejected and kept aside.`, `${formatCount(rejected)} 行被拒绝并已另行保存。`),
    )
  if (skipped)
    progress.logTable(
      unit,
      'warn',
      say(
        `${rowCount(skipped)} skipped: every value was NULL.`,
        `${formatCount(skipped)} 行的所有值均为 NULL，已跳过。`,
      ),
    )
  if (merged)
    progress.logTable(
      unit,
      'warn',
      unit.into.manifest.seriesModel
        ? say(
            `${rowCount(merged)} had the same device and time as another, and each pair became one point.`,
            `${formatCount(merged)} 行与其他行的设备和时间相同，已合并为同一个数据点。`,
          )
        : say(
            `${rowCount(merged)} had the same key as another, and one row of each key was kept.`,
            `${formatCount(merged)} 行与其他行的主键相同，每个主键只保留了一行。`,
          ),
    )
  if (zeroDates > 0)
    progress.logTable(
      unit,
      'warn',
      say(`${formatCount(zeroDates)} all-zero dates became NULL.`, `${formatCount(zeroDates)} 个全零日期已写为 NULL。`),
    )
}

export function reportSkipped(progress: Progress, unit: Unit, { written }: Receipt): void {
  progress.update(unit, { status: 'skipped' })
  progress.logTable(
    unit,
    'warn',
    say(
      `skipped: an unfinished earlier run already committed its ${rowCount(written)}.`,
      `已跳过：之前未完成的运行已提交其 ${formatCount(written)} 行数据。`,
    ),
  )
}

export function reportFailed(progress: Progress, unit: Unit, error: Problem): void {
  if (error.code === 'stopped') return progress.update(unit, { status: 'stopped' })
  progress.update(unit, { status: 'failed', error })
  progress.logTable(unit, 'error', say(problemText(error, 'en'), problemText(error, 'zh')))
}

export function reportVerified(progress: Progress, unit: Unit, verification: Verification): void {
  const problem = differencesProblem(verification)
  progress.update(unit, { status: 'done', written: verification.repaired, verification })
  progress.logTable(unit, problem ? 'warn' : 'info', verificationSummary(verification))
  if (problem) reportFailed(progress, unit, problem)
}

export function setAsideNotice(work: Readonly<Record<string, string>>): Localized {
  const values = describeValues(work)
  if (values === '') {
    return say(
      'The last run did not finish, and was for another time, so this one skips no table. A rerun of it will go on with its work.',
      '上次运行未完成，且时间与本次不同，因此本次不会跳过任何表。重跑上次运行即可继续其工作。',
    )
  }
  return say(
    `The last run did not finish, and had other parameters (${values}). A run with those values will go on with its work.`,
    `上次运行未完成，且参数与本次不同（${values}）。使用那些参数值再次运行即可继续其工作。`,
  )
}
