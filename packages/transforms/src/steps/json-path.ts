import {
  EVERY_ITEM,
  isNested,
  parseJsonPath,
  say,
  toTextColumn,
  typeText,
  type Column,
  type LogicalType,
} from '@penstock/core'
import { madeColumn, originOf, settingsAt } from '../derive.ts'
import { fault } from '../faults.ts'
import { extractJson } from '../json/extract.ts'
import { RowDraft } from '../rows/draft.ts'
import { newSlot, type Refuse } from '../rows/ops.ts'
import { castExactly } from '../rows/values.ts'
import type { Planner, Step } from '../step.ts'
import { typeAt } from './cast.ts'

export const jsonPath: Planner<'json-path'> = (step) => {
  const draft = new RowDraft(step)
  const from = draft.field(['column'], step.options.column)
  checkHoldsJson(step, from.column.name, from.column.type)
  for (const [i, given] of step.options.values.entries()) {
    const path = parseJsonPath(given.path)
    if (!path) {
      const remedy = say(
        "Write it like $.items[0].name, $.items[*].id or $['a.b'].",
        "请参考 $.items[0].name、$.items[*].id 或 $['a.b'] 的写法。",
      )
      throw fault(
        step,
        ['values', i, 'path'],
        say(`"${given.path}" is not a JSON path.`, `“${given.path}”不是有效的 JSON 路径。`),
        remedy,
      )
    }
    const type: LogicalType = given.type
      ? typeAt(step, ['values', i, 'type'], given.type)
      : { kind: path.includes(EVERY_ITEM) ? 'json' : 'text' }
    const make = ([column]: readonly Column[], refuse: Refuse): Column[] => {
      const form = type.kind === 'json' ? 'json' : 'text'
      const found = extractJson(toTextColumn(column!), path, form, (row, reason) =>
        refuse(row, reason, from.column.name),
      )
      return [castExactly(found, type, step, (row, reason) => refuse(row, reason(), given.as))]
    }
    const slot = newSlot(type)
    draft.ops.push({ kind: 'code', inputs: [from.slot], outputs: [slot], canFail: true, make })
    const origin = originOf(step, settingsAt(['values', i], { path: given.path, type: typeText(type) }), [from.column])
    draft.add(['values', i, 'as'], { column: madeColumn(given.as, type, true, origin), slot }, from)
  }
  return { out: draft.finish() }
}

function checkHoldsJson(step: Step, name: string, type: LogicalType): void {
  if (type.kind === 'json' || type.kind === 'text' || isNested(type)) return
  throw fault(
    step,
    ['column'],
    say(`"${name}" (${typeText(type)}) holds no JSON.`, `“${name}”（${typeText(type)}）不含 JSON。`),
    say(
      'Choose a column of JSON, text, lists, maps or structs, or cast it first.',
      '请选择 JSON、文本、列表、映射或结构体字段，或先转换其类型。',
    ),
  )
}
