// Follows a cursor through a step, and notes what decides which rows come out of it.
import {
  findByName,
  nodeName,
  PenstockError,
  say,
  type Localized,
  type TransformKind,
  type TransformNode,
} from '@penstock/core'
import type { Derived } from '@penstock/transforms'
import { shortHash } from '../plan/units.ts'
import type { Made } from './flow.ts'

/** Of the steps that an incremental table may pass. */
const DECIDES_ROWS: ReadonlySet<TransformKind> = new Set(['filter', 'validate', 'explode', 'row-kind-filter', 'lookup'])

function lost(node: TransformNode, message: Localized): PenstockError {
  const remedy = say(
    'Let it reach the target unchanged, and work on a copy of it. It may be renamed.',
    '请让该字段原样到达目标（可以重命名），需要加工时请先复制一份。',
  )
  return new PenstockError('invalid', message, remedy, { node: node.id })
}

function cursorAfter(node: TransformNode, { table: { schema }, cursor }: Made, derived: Derived): string | undefined {
  const before = cursor === undefined ? undefined : findByName(schema.columns, cursor)?.name
  const name = nodeName(node)
  if (before === undefined) {
    // A cursor that no table has is reported with the mapping.
    if (cursor === undefined || !findByName(derived.schema.columns, cursor)) return cursor
    throw new PenstockError(
      'invalid',
      say(
        `The cursor "${cursor}" is made by "${name}", and the source has no such column.`,
        `增量字段“${cursor}”由“${name}”生成，来源中没有该字段。`,
      ),
      say('Choose one of the source’s own columns, by its name there.', '请按来源中的名称选择来源自身的字段。'),
      { node: node.id },
    )
  }
  const copies = [...derived.carried].filter(([, from]) => from === before).map(([copy]) => copy)
  const after = copies.includes(before) ? before : copies[0]
  if (after === undefined) {
    throw lost(
      node,
      say(`"${name}" drops or changes the cursor "${before}".`, `“${name}”删除或修改了增量字段“${before}”。`),
    )
  }
  const { series } = schema
  if (series?.time !== before || series.device.length === 0 || derived.schema.series?.time === after) return after
  const list = series.device.join(', ')
  throw lost(
    node,
    say(
      `Each device has its own watermark, and "${name}" drops or changes ${list}.`,
      `每个设备都有各自的水位，而“${name}”删除或修改了 ${list}。`,
    ),
  )
}

export function madeBy(node: TransformNode, first: Made, derived: Derived): Made {
  const cursor = cursorAfter(node, first, derived)
  const columnRecipes = first.table.schema.columns.flatMap(({ name, recipe }) => (recipe ? [name, recipe] : []))
  const decides = DECIDES_ROWS.has(node.transform) && [node.transform, node.options, derived.port, columnRecipes]
  const renames = cursor?.toLowerCase() !== first.cursor?.toLowerCase() && first.cursor
  const rowRecipe = decides || renames ? shortHash(first.rowRecipe, decides, renames) : first.rowRecipe
  return { table: derived, cursor, rowRecipe }
}
