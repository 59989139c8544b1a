// The field of an incremental table's cursor, and what can be wrong with it.
import { cursorUnit, findByName, isTicks, listNames, say, type Field, type TableMapping } from '@penstock/core'
import { type Unit } from '../plan/units.ts'
import { Findings } from './findings.ts'
import { hasUniqueKey } from './keys.ts'
import { type Draft, mappedSeries } from './draft.ts'

export function resolveCursor({ unit: { cursor }, source, fields, findings }: Draft): Field | undefined {
  if (cursor === undefined) return undefined
  const column = findByName(source.columns, cursor)
  const field = column && fields.find((candidate) => candidate.source === column.name && !candidate.datePart)
  const choose = say(
    'Choose a timestamp, date or integer column as its cursor.',
    '请选择时间戳、日期或整数字段作为增量字段。',
  )
  if (!column)
    findings.problem(
      say(`The cursor "${cursor}" is not a column of "${source.name}".`, `“${source.name}”中没有增量字段“${cursor}”。`),
      choose,
    )
  else if (!cursorUnit(column.type)) {
    findings.problem(
      say(
        `"${cursor}" (${column.nativeType}) cannot be a cursor.`,
        `“${cursor}”（${column.nativeType}）不能作为增量字段。`,
      ),
      choose,
    )
  } else if (field) return field
  else
    findings.problem(
      say(`The cursor "${cursor}" is not mapped.`, `增量字段“${cursor}”没有映射。`),
      say('Map it to a target field.', '请将其映射到目标表字段。'),
    )
  return undefined
}

export function checkCursor(mapping: TableMapping, unit: Unit, findings: Findings): void {
  const { source, target, fields, cursorField, exists } = mapping
  const from = source.columns.find(({ name }) => name === fields.find((field) => field.target === cursorField)?.source)
  const into = target.columns.find(({ name }) => name === cursorField)
  if (!from || !into) return
  const [fromUnit, intoUnit] = [cursorUnit(from.type), cursorUnit(into.type)]
  const changesKind = (fromUnit === 'steps') !== (intoUnit === 'steps') && !isTicks(from.type) && !isTicks(into.type)
  if (!intoUnit || changesKind) {
    findings.problem(
      say(
        `The cursor’s target "${into.name}" (${into.nativeType}) does not keep its order.`,
        `增量字段的目标字段“${into.name}”（${into.nativeType}）无法保持其顺序。`,
      ),
      say(`Map it to a column like ${from.nativeType}.`, `请映射到与 ${from.nativeType} 同类的字段。`),
    )
  }
  const { series } = source
  if (series?.time === from.name && !mappedSeries(source, fields)) {
    const list = listNames(series.device)
    findings.problem(
      say(
        `Each device has its own watermark, so ${list} must be mapped.`,
        `每个设备都有各自的水位，因此必须映射 ${list}。`,
      ),
      say('Map it to a target field.', '请将其映射到目标表字段。'),
    )
  }
  if (source.kind === 'table' && !source.files && !source.indexed.includes(from.name)) {
    findings.notice(
      `The cursor "${from.name}" has no index in the source, so each run scans the table.`,
      `源表的增量字段“${from.name}”没有索引，每次运行都会扫描全表。`,
    )
  }
  if (exists && unit.into.node.mode === 'append' && hasUniqueKey(mapping) && !unit.into.manifest.sink?.idempotent) {
    findings.notice(
      'The target has a unique key, so append will refuse a row that was updated. Upsert would replace it.',
      '目标表有唯一键，追加模式会拒绝被更新过的行；更新插入模式则会替换它。',
    )
  }
}
