import { say, type Localized } from '../localized.ts'
import type { ColumnSchema } from '../schema.ts'
import type { Misfit } from './misfit.ts'

const SHOWN_CHARACTERS = 60

const REASONS: Readonly<Record<Exclude<Misfit, 'refused'>, Localized>> = {
  unreadable: say('is not a valid value for', '不是有效值，目标类型为'),
  'out-of-range': say('is out of range for', '超出范围，目标类型为'),
  'needs-rounding': say('would be rounded or cut in', '会被舍入或截断，目标类型为'),
  'skipped-time': say('is a time that the job’s zone skips, so it has no place in', '在作业时区中不存在，目标类型为'),
  'too-long': say('is too long for', '过长，目标类型为'),
  'too-short': say('would be padded in', '会被填充，目标类型为'),
  null: say('is not allowed in a NOT NULL or key column of type', '不能写入非空字段或键字段，目标类型为'),
  'nul-character': say('holds a NUL character, which is not allowed in', '含有不允许的 NUL 字符，目标类型为'),
  'not-utf8': say('is not UTF-8 text, so it does not fit', '不是 UTF-8 文本，目标类型为'),
  'non-finite': say('is not finite, so it does not fit', '不是有限值，目标类型为'),
  'invalid-date': say('is not a date that fits', '不是可用的日期，目标类型为'),
  'shaped-array': say('has its own bounds or dimensions, so it does not fit', '带有自定义下标或维度，目标类型为'),
  'long-json-number': say('holds a number that would be rounded in', '含有会被舍入的数字，目标类型为'),
  'reads-as-null': say('would be read back as NULL from', '读回时会变成 NULL，目标类型为'),
  'reserved-character': say(
    'holds a separator or line break that cannot be escaped in this column of type',
    '含有该字段无法转义的分隔符或换行符，目标类型为',
  ),
  'leading-zeros': say('would lose its leading zeros in', '会丢失前导零，目标类型为'),
  'unknown-label': say('is not one of the labels of', '不是可选的枚举值，目标类型为'),
}

export function shortText(text: string | null | undefined): string {
  if (text === null || text === undefined) return 'NULL'
  return JSON.stringify(text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : text)
}

export function misfitReason(
  why: Misfit,
  value: string | null | undefined,
  { nativeType, limits }: Pick<ColumnSchema, 'nativeType' | 'limits'>,
): Localized {
  if (why === 'refused') {
    const { en, zh } = limits!.refuses!.reason
    return say(`${shortText(value)}: ${en}`, `${shortText(value)}：${zh}`)
  }
  const type = nativeType.length > SHOWN_CHARACTERS ? `${nativeType.slice(0, SHOWN_CHARACTERS)}…` : nativeType
  return say(`${shortText(value)} ${REASONS[why].en} ${type}.`, `${shortText(value)} ${REASONS[why].zh} ${type}。`)
}
