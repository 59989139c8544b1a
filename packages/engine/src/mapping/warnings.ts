import { isTemporal, say, type ColumnSchema, type Localized, type LogicalType } from '@penstock/core'
import { holdsRangeOf, isDated, isExact, isSpan, scaleOf } from '../conform/cast.ts'

const OUT_OF_RANGE = say('Values outside the target’s range are rejected.', '超出目标类型范围的值会被拒绝。')
const TOO_LONG = say('Values longer than the target allows are rejected.', '超过目标长度的值会被拒绝。')
const NOT_CONVERTIBLE = say(
  'Values that are not valid for the target’s type are rejected.',
  '无法转换为目标类型的值会被拒绝。',
)

function rounding(what: Localized, round: boolean): Localized {
  return round
    ? say(`${what.en} are dropped.`, `${what.zh}会被舍去。`)
    : say(
        `${what.en} reject their row, unless "Round to fit" is on.`,
        `${what.zh}会导致该行被拒绝，除非开启“允许舍入”。`,
      )
}

const DIGITS = say('Digits that the target has no room for', '目标类型容纳不下的位数')
const isNumber = (type: LogicalType): boolean => isExact(type) || type.kind === 'float' || type.kind === 'numeric'

function numberWarnings(from: LogicalType, to: LogicalType, round: boolean): Localized[] {
  if (to.kind === 'float') {
    const digits = from.kind === 'int' ? from.bits * 0.31 : from.kind === 'decimal' ? from.precision : Infinity
    const exact = from.kind === 'float' ? from.bits <= to.bits : digits <= (to.bits === 32 ? 6 : 15)
    return exact ? [] : [rounding(DIGITS, round)]
  }
  if (isExact(from) && isExact(to)) {
    return [
      ...(holdsRangeOf(to, from) ? [] : [OUT_OF_RANGE]),
      ...(scaleOf(from) > scaleOf(to) ? [rounding(DIGITS, round)] : []),
    ]
  }
  const holdsAll =
    to.kind === 'numeric' &&
    (to.precision === undefined || JSON.stringify(to) === JSON.stringify(from) || isExact(from))
  return holdsAll ? [] : [OUT_OF_RANGE, rounding(DIGITS, round)]
}

function timeWarnings(from: LogicalType, to: LogicalType, round: boolean, zone: string): Localized[] {
  const warnings: Localized[] = []
  if (from.kind === 'instant' && to.kind !== 'instant') {
    warnings.push(
      say(
        `Stored as the time in ${zone}, without a zone.${zone === 'UTC' ? '' : ' Where its clocks go back, two instants read the same.'}`,
        `按 ${zone} 的本地时间存储，不带时区。${zone === 'UTC' ? '' : '如遇时钟回拨，两个时刻会得到相同的值。'}`,
      ),
    )
  }
  if (from.kind !== 'instant' && to.kind === 'instant')
    warnings.push(say(`Read as the time in ${zone}.`, `按 ${zone} 的本地时间解释。`))
  if (from.kind !== 'date' && to.kind === 'date') warnings.push(rounding(say('Times of day', '时间部分'), round))
  if (isTemporal(from) && isTemporal(to) && from.precision > to.precision) warnings.push(rounding(DIGITS, round))
  if (from.kind === 'duration' && to.kind === 'time') warnings.push(OUT_OF_RANGE)
  return warnings
}

/** The most characters that a value's text, or bytes, can have. */
function longest({ type, limits }: Pick<ColumnSchema, 'type' | 'limits'>): number {
  if (limits?.labels) return Math.max(0, ...limits.labels.map((label) => label.length))
  if ('length' in type && type.length !== undefined) return type.length
  if (type.kind === 'int') return { 8: 4, 16: 6, 32: 11, 64: 20 }[type.bits]
  if (type.kind === 'decimal') return type.precision + 3
  const fixed: Partial<Record<LogicalType['kind'], number>> = {
    boolean: 5,
    float: 25,
    date: 10,
    time: 15,
    duration: 17,
    timestamp: 26,
    instant: 29,
    uuid: 36,
  }
  return fixed[type.kind] ?? limits?.maxBytes ?? Infinity
}

function typeWarnings(source: ColumnSchema, target: ColumnSchema, round: boolean, zone: string): Localized[] {
  const [from, to] = [source.type, target.type]
  if (from.kind === 'array' && to.kind === 'array') {
    return typeWarnings({ ...source, type: from.element }, { ...target, type: to.element }, round, zone)
  }
  if (isNumber(from) && isNumber(to)) return numberWarnings(from, to, round)
  if ((isDated(from) && isDated(to)) || (isSpan(from) && isSpan(to))) return timeWarnings(from, to, round, zone)
  const labels = target.limits?.labels
  if (labels) return source.limits?.labels?.every((label) => labels.includes(label)) ? [] : [NOT_CONVERTIBLE]
  if (to.kind === 'text' || to.kind === 'binary' || (to.kind === 'bits' && from.kind === 'bits')) {
    return [
      ...(from.kind === 'binary' && to.kind === 'text' ? [NOT_CONVERTIBLE] : []),
      ...(longest(source) > longest(target) ? [TOO_LONG] : []),
      ...(from.kind === 'text' && !from.fixed && to.kind === 'text' && to.fixed
        ? [rounding(say('Trailing spaces', '末尾空格'), round)]
        : []),
    ]
  }
  const alwaysFits =
    from.kind === to.kind || (from.kind === 'boolean' && isNumber(to)) || (from.kind === 'array' && to.kind === 'json')
  return alwaysFits ? [] : [NOT_CONVERTIBLE]
}

/** What can be lost or rejected between two columns. */
export function pairWarnings(source: ColumnSchema, target: ColumnSchema, round: boolean, zone: string): Localized[] {
  const warnings = typeWarnings(source, target, round, zone)
  const [had, has] = [source.limits ?? {}, target.limits ?? {}]
  if (source.nullable && !target.nullable)
    warnings.push(say('NULLs are rejected: the target is NOT NULL.', '目标字段非空，NULL 值会被拒绝。'))
  if (target.type.kind === 'instant' && has.range && !had.range) warnings.push(OUT_OF_RANGE)
  if (source.type.kind === 'float' && !had.finite && has.finite) {
    warnings.push(say('NaN and infinities are rejected.', 'NaN 和无穷大会被拒绝。'))
  }
  if ((has.doubleJsonNumbers && !had.doubleJsonNumbers) || (has.decimals ?? Infinity) < (had.decimals ?? Infinity)) {
    warnings.push(rounding(DIGITS, round))
  }
  return [...new Set(warnings)]
}
