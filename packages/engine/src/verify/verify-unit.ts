import {
  differencesLeft,
  formatCount,
  listNames,
  PenstockError,
  say,
  type Localized,
  type Problem,
  type TableMapping,
  type Verification,
} from '@penstock/core'
import { comparisonOf } from '../compare/comparison.ts'
import { Cursor } from '../incremental/cursor.ts'
import { loadedFiles } from '../incremental/new-files.ts'
import { positionOf } from '../incremental/position.ts'
import { hasUniqueKey } from '../mapping/keys.ts'
import type { Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import type { Feed } from '../run/feed.ts'
import { readerOf } from '../run/readers.ts'
import { nextRecipes } from '../state/table-memory.ts'
import { Verifier } from './verifier.ts'

function cannotRepair(): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      'Rows in files cannot be changed or deleted, so a repair can only add to an appended table.',
      '文件中的行无法修改或删除，因此修复只能为追加写入的表补充数据。',
    ),
    say('Run a sync in overwrite mode instead.', '请改用覆盖模式同步一次。'),
  )
}

function nothingToCompare({ targetName }: Unit): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      `Every column of "${targetName}" may differ from run to run, so its rows cannot be compared.`,
      `“${targetName}”的每个字段在各次运行中都可能不同，因此无法比对。`,
    ),
    say(
      'Let a column of the source, such as its key, reach the target.',
      '请让来源的某个字段（例如主键）原样到达目标。',
    ),
  )
}

export async function verifyFeed(
  unit: Unit,
  mapping: TableMapping,
  deleteExtras: boolean,
  context: RunContext,
): Promise<Feed & { verifier: Verifier }> {
  const { keys, fields, cursorField } = mapping
  const memory = await context.memories.get(unit)
  const comparison = comparisonOf(unit, mapping, { redone: nextRecipes(memory, mapping).redone })
  if (comparison.fields.length === 0) throw nothingToCompare(unit)
  // `penstock verify` does not know how the table was synced, so the last sync's mode has a say.
  const modes = [unit.into.node.mode, memory.mode ?? 'append']
  // A target with no unique key may hold each version of a row, so a repair adds one more.
  const appends = modes.every((mode) => mode === 'append') && !hasUniqueKey(mapping)
  if (
    context.action.kind === 'verify' &&
    context.action.repair &&
    unit.into.manifest.sink?.filesOnly &&
    mapping.exists &&
    (deleteExtras || !appends)
  )
    throw cannotRepair()
  const onlyFiles = await loadedFiles(unit, context)
  const isPartial =
    ((unit.table.filter ?? unit.stream?.rowRecipe) !== undefined || memory.query === true || onlyFiles !== undefined) &&
    !modes.includes('overwrite')
  const cursor = cursorField === undefined ? undefined : new Cursor(unit, mapping, context.settings.timeZone)
  const position =
    cursor && mapping.exists
      ? positionOf(cursor.toTarget((await context.cursors.get(unit)).bound), cursor.target.type)
      : undefined
  const verifier = new Verifier(mapping, {
    comparison,
    kept: { versions: appends, strangers: isPartial || (appends && keys.length === 0 && cursor !== undefined) },
    deleteExtras,
    syncedThrough:
      position === undefined
        ? undefined
        : { field: fields.findIndex(({ target }) => target === cursorField), position },
  })
  return {
    onlyFiles,
    comparison,
    verifier,
    mode: appends || keys.length === 0 || !mapping.exists ? 'append' : 'upsert',
    admit() {
      verifier.countUnfit()
      return 'keep'
    },
  }
}

/** Compares without writing, so it takes no lock. */
export async function verifyUnit(unit: Unit, mapping: TableMapping, context: RunContext): Promise<Verification> {
  const feed = await verifyFeed(unit, mapping, false, context)
  const { reader, rejects } = readerOf(unit, mapping, feed, context)
  for await (const _ of feed.verifier.compare(reader));
  await rejects.save()
  return feed.verifier.result(0)
}

function counted(
  verification: Verification,
  words: readonly (readonly [keyof Omit<Verification, 'samples'>, string, string])[],
): Localized {
  const found = words
    .filter(([kind]) => verification[kind] > 0)
    .map(([kind, en, zh]) => [formatCount(verification[kind]), en, zh])
  return say(
    found.map(([count, en]) => `${count} ${en}`).join(', '),
    found.map(([count, , zh]) => `${zh} ${count} 行`).join('，'),
  )
}

export function verificationSummary(verification: Verification): Localized {
  const rows = formatCount(verification.sourceRows)
  const { en, zh } = counted(verification, [
    ['missing', 'missing', '缺失'],
    ['different', 'different', '不一致'],
    ['extra', 'extra', '多余'],
    ['unfit', 'that the target cannot hold', '目标表无法容纳'],
    ['history', 'kept as history', '历史版本'],
    ['pending', 'newer than the last run', '晚于上次运行'],
    ['repaired', 'repaired', '已修复'],
    ['deleted', 'deleted', '已删除'],
  ])
  const keys = Map.groupBy(
    verification.samples.filter(({ key }) => key),
    ({ kind }) => kind,
  )
  const examples = (names: Readonly<Record<string, string>>): string =>
    [...keys].map(([kind, samples]) => ` ${names[kind]}: ${listNames(samples.map(({ key }) => `(${key})`))}.`).join('')
  return say(
    `compared ${rows} rows: ${en || 'all equal'}.${examples({ missing: 'Missing', different: 'Different', extra: 'Extra' })}`,
    `已比对 ${rows} 行：${zh || '完全一致'}。${examples({ missing: '缺失', different: '不一致', extra: '多余' })}`,
  )
}

export function differencesProblem(verification: Verification): Problem | undefined {
  const left = differencesLeft(verification)
  if (left === 0) return undefined
  const { missing, different, extra, repaired, deleted } = verification
  let remedy = say(
    'Correct the values that the target cannot hold, or widen its columns.',
    '请修正目标表无法容纳的值，或放宽目标字段。',
  )
  if (extra > deleted)
    remedy = say(
      'Repair deletes extra rows only when asked to (--delete-extras).',
      '修复时只有选择删除多余行才会删除它们（--delete-extras）。',
    )
  if (missing + different > repaired)
    remedy = say('Repair (--repair) writes the missing and different rows.', '修复（--repair）会写入缺失和不一致的行。')
  return {
    code: 'differences',
    message: say(
      `Source and target differ in ${formatCount(left)} ${left === 1 ? 'row' : 'rows'}.`,
      `源表与目标表有 ${formatCount(left)} 行不一致。`,
    ),
    remedy,
  }
}
