// A unit whose sink takes messages. Nothing is claimed, staged or committed.
import { formatCount, PenstockError, say, type RunAction, type TableMapping } from '@penstock/core'
import { hasNoNewFiles, setLoadedFiles } from '../incremental/new-files.ts'
import { mapTable } from '../mapping/map-table.ts'
import { isIncremental, type Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import { reportDone, reportSkipped, rowCount } from '../run/outcomes.ts'
import { readerOf } from '../run/readers.ts'
import { NOTHING } from '../run/receipts.ts'
import { passOverRows, sendRows } from './dispatch.ts'
import { newFiles, wholeTable, type Outbox } from './outbox.ts'
import { windowOutbox, windowsOf } from './window.ts'

const NEEDS_READING: Partial<Record<RunAction['kind'], readonly [en: string, zh: string]>> = {
  verify: ['verified or repaired', '校验或修复'],
  reload: ['reloaded', '重新加载'],
  'retry-rejected': ['searched for rejected rows', '重试被拒绝的行'],
}

/** Why an action cannot be done to a unit's target, if it is a message sink. */
export function messageRefusal({ into: { sink, manifest } }: Unit, { kind }: RunAction): PenstockError | undefined {
  const [en, zh] = NEEDS_READING[kind] ?? []
  if (!sink.messenger || !en) return undefined
  return new PenstockError(
    'invalid',
    say(
      `What was sent to ${manifest.title} cannot be read back, so it cannot be ${en}.`,
      `已发送到 ${manifest.title} 的消息无法读回，因此不能${zh}。`,
    ),
    say(
      'To send some rows again, use a job with a filter for them and no cursor.',
      '如需重新发送部分行，请使用带过滤条件且不含增量字段的作业。',
    ),
  )
}

async function reset(unit: Unit, context: RunContext): Promise<void> {
  await (await windowsOf(unit, context)).forget(context.store)
  const message =
    unit.into.node.firstRun === 'from-now'
      ? say('the next run starts from then, and sends nothing.', '下次运行将从那时重新开始，不会发送任何消息。')
      : say('the next run sends every row again.', '下次运行将重新发送所有行。')
  context.progress.logTable(unit, 'info', message)
}

function outboxOf(unit: Unit, mapping: TableMapping, context: RunContext): Promise<Outbox> {
  if (unit.cursor !== undefined) return windowOutbox(unit, mapping, context)
  return unit.from.node.onlyNewFiles ? newFiles(unit, context) : wholeTable(unit, context)
}

async function send(unit: Unit, context: RunContext): Promise<void> {
  const { progress, settings, signal, journal } = context
  const mapping = await mapTable(unit, settings.timeZone)
  if (mapping.problems[0]) throw PenstockError.from(mapping.problems[0])
  const columns = mapping.fields.map(({ target }) => mapping.target.columns.find(({ name }) => name === target)!)
  const mailing = { table: unit.targetName, columns, options: unit.options, timeZone: settings.timeZone }
  const messenger = unit.into.sink.messenger!(mailing)
  await journal.confirm()
  const outbox = await outboxOf(unit, mapping, context)
  const { reader, rejects } = readerOf(unit, mapping, outbox.feed, context)
  // Counted in the report, where the rows of an attempt that then fails stay.
  const onAccepted = (rows: number): void => progress.update(unit, { written: progress.of(unit).written + rows })
  const dispatch = { reader, mapping, outbox, signal, onAccepted }
  await (outbox.silent ? passOverRows(dispatch) : sendRows(messenger, dispatch)).finally(() => rejects.save())
  rejects.check(reader.read)
  const receipt = { ...NOTHING, read: reader.read, written: progress.of(unit).written, rejected: reader.rejected }
  await outbox.close(receipt)
  const earlier = receipt.read - receipt.written - receipt.rejected
  if (earlier > 0 && unit.cursor === undefined) {
    const message = say(
      `passed over ${rowCount(earlier)} that an unfinished earlier run had sent.`,
      `已跳过之前未完成的运行发送过的 ${formatCount(earlier)} 行。`,
    )
    progress.logTable(unit, 'info', message)
  }
  reportDone(progress, unit, receipt)
}

export async function sendUnit(unit: Unit, context: RunContext): Promise<void> {
  const { action, journal, progress } = context
  const { onlyNewFiles } = unit.from.node
  const { commit } = isIncremental(unit) ? {} : journal.load(journal.loadId(unit))
  if (typeof commit === 'object') return reportSkipped(progress, unit, commit)
  if (onlyNewFiles && (action.kind === 'reset' || action.kind === 'adopt'))
    await setLoadedFiles(unit, action.kind, context)
  else if (action.kind === 'reset') await reset(unit, context)
  else if (onlyNewFiles && (await hasNoNewFiles(unit, context))) reportDone(progress, unit, NOTHING)
  else await context.inSlot(() => send(unit, context))
  progress.update(unit, { status: 'done' })
}
