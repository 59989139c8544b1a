// Values that a user wrote: rows, choices and bounds.
import { parseColumn, parseNumber, PenstockError, say, typeText, type Column, type LogicalType } from '@penstock/core'
import { exactly } from '../file-tables/fit-column.ts'
import type { Literal } from './manifest.ts'

/** Any decimal of so many digits survives a double. */
const SAFE_DIGITS = 15

export function fault(en: string, zh: string, remedy?: [en: string, zh: string]): PenstockError {
  return new PenstockError('invalid', say(en, zh), remedy && say(...remedy))
}

/** Whether it holds a number that reading the job may have rounded already. */
function isDoubtful(value: Literal | undefined, type: LogicalType): boolean {
  if (typeof value === 'number') {
    if (type.kind === 'float' || Number.isSafeInteger(value)) return false
    return Number.isInteger(value) || String(parseNumber(String(Math.abs(value)))?.units).length > SAFE_DIGITS
  }
  if (typeof value !== 'object' || value === null) return false
  const typeOf = (name: string): LogicalType | undefined => {
    if (type.kind === 'struct') return type.fields.find((field) => field.name === name)?.type
    return type.kind === 'array' ? type.element : type.kind === 'map' ? type.value : undefined
  }
  return Object.entries(value).some(([name, inner]) => isDoubtful(inner, typeOf(name) ?? type))
}

/** `placeOf` names a value in errors, as [English, Chinese]. */
export function literalColumn(
  values: readonly Literal[],
  type: LogicalType,
  placeOf: (index: number) => readonly [string, string],
): Column {
  const texts = values.map((value) => (value === null || typeof value === 'string' ? value : JSON.stringify(value)))
  const doubtful = values.findIndex((value) => isDoubtful(value, type))
  if (doubtful >= 0) {
    const [en, zh] = placeOf(doubtful)
    throw fault(`${en} has more digits than a plain number keeps.`, `${zh}的位数超出了普通数字能保留的精度。`, [
      'Write it in quotes.',
      '请给它加上引号。',
    ])
  }
  const refuse = (index: number): never => {
    const [[en, zh], shown] = [placeOf(index), JSON.stringify(texts[index]?.slice(0, 60).toWellFormed())]
    throw fault(`${en}, ${shown}, does not fit ${typeText(type)}.`, `${zh} ${shown} 不符合类型 ${typeText(type)}。`, [
      'Correct the value, or change the type.',
      '请修改该值或字段类型。',
    ])
  }
  const column = parseColumn(texts, type, exactly(refuse))
  const most = 'length' in type ? (type.length ?? Infinity) : Infinity
  for (const [index, text] of most < Infinity ? texts.entries() : []) {
    const bytes = column.offsets[index + 1]! - column.offsets[index]!
    if ((type.kind === 'text' ? Array.from(text ?? '').length : bytes) > most) refuse(index)
  }
  return column
}

/** One of a rule's settings, as a column of one row. */
export function boundColumn(value: string | number, type: LogicalType, setting: string): Column {
  const column = literalColumn([value], type, () => [`Its ${setting}`, `其 ${setting} 值`])
  if (column.outliers) throw fault(`Its ${setting} must be finite.`, `其 ${setting} 必须是有限值。`)
  return column
}

export function backwards(): PenstockError {
  return fault('Its min is greater than its max.', '其 min 大于 max。')
}

export function overflows(type: LogicalType): PenstockError {
  const name = typeText(type)
  return fault(`Its sequence runs beyond what ${name} holds.`, `其序列超出了 ${name} 的范围。`, [
    'Choose a wider type, a smaller step or fewer rows.',
    '请改用更大的类型、更小的步长或更少的行数。',
  ])
}

export function standsStill(): PenstockError {
  return fault('Its step cannot be 0.', '其 step 不能为 0。')
}
