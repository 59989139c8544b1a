import {
  entryType,
  findByName,
  holdsRangeOf,
  holdsText,
  isDated,
  isExact,
  isNested,
  isSpan,
  scaleOf,
  type Exact,
  intRange,
  isTemporal,
  isTicks,
  TICKS,
  say,
  type ColumnSchema,
  type Localized,
  type LogicalType,
} from '@penstock/core'

const OUT_OF_RANGE = say('Values outside the target’s range are rejected.', '超出目标类型范围的值会被拒绝。')
const TOO_LONG = say('Values longer than the target allows are rejected.', '超过目标长度的值会被拒绝。')
const TOO_SHORT = say('Values shorter than the target’s fixed length are rejected.', '短于目标固定长度的值会被拒绝。')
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

const UUID_BYTES: LogicalType = { kind: 'binary', length: 16, fixed: true }
const DIGITS = say('Digits that the target has no room for', '目标类型容纳不下的位数')
const isNumber = (type: LogicalType): boolean => isExact(type) || type.kind === 'float' || type.kind === 'numeric'

/** A numeric of fixed size differs from a decimal only in how it travels. */
function asExact(type: LogicalType): Exact | undefined {
  if (type.kind !== 'numeric') return isExact(type) ? type : undefined
  return type.precision === undefined
    ? undefined
    : { kind: 'decimal', precision: type.precision, scale: type.scale ?? 0 }
}

function numberWarnings(from: LogicalType, to: LogicalType, round: boolean): Localized[] {
  if (to.kind === 'float') {
    const digits = from.kind === 'int' ? from.bits * 0.31 : from.kind === 'decimal' ? from.precision : Infinity
    const exact = from.kind === 'float' ? from.bits <= to.bits : digits <= (to.bits === 32 ? 6 : 15)
    return exact ? [] : [rounding(DIGITS, round)]
  }
  if (to.kind === 'numeric' && to.precision === undefined) return []
  const [had, has] = [asExact(from), asExact(to)]
  if (!had || !has) return [OUT_OF_RANGE, rounding(DIGITS, round)]
  return [
    ...(holdsRangeOf(has, had) ? [] : [OUT_OF_RANGE]),
    ...(scaleOf(had) > scaleOf(has) ? [rounding(DIGITS, round)] : []),
  ]
}

function ticksNotice(precision: number): Localized {
  const [en, zh] = [
    ['seconds', '秒'],
    ['milliseconds', '毫秒'],
    ['microseconds', '微秒'],
    ['nanoseconds', '纳秒'],
  ][precision / 3]!
  return say(`The number counts ${en} since 1970.`, `该数字表示自 1970 年起的${zh}数。`)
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
  if (isTemporal(type) && type.precision > 6) return fixed[type.kind]! + 3
  return fixed[type.kind] ?? limits?.maxBytes ?? Infinity
}

/** The length that every value has, or 0. */
function fixedLength(type: LogicalType): number {
  return (type.kind === 'binary' || type.kind === 'bits') && type.fixed ? (type.length ?? 0) : 0
}

/** Whether the target holds less than its type says, as MySQL's YEAR, MEDIUMINT and TIMESTAMP do. */
function hasNarrowerRange({ type, limits }: ColumnSchema, target: ColumnSchema): boolean {
  const range = target.limits?.range
  if (!range || String(range) === String(limits?.range)) return false
  if (target.type.kind !== 'int') return target.type.kind === 'instant'
  if (type.kind !== 'int') return type.kind !== 'boolean' || target.limits?.orZero === true
  const [min, max] = intRange(type)
  return min < BigInt(range[0]) || max > BigInt(range[1])
}

/** Undefined unless both are nested alike. */
function innerPairs(from: LogicalType, to: LogicalType): [LogicalType, LogicalType][] | undefined {
  if (from.kind === 'array' && to.kind === 'array') return [[from.element, to.element]]
  if (from.kind === 'map' && to.kind === 'map') return innerPairs(entryType(from), entryType(to))
  if (from.kind !== 'struct' || to.kind !== 'struct') return undefined
  const matches = from.fields.map(({ name }) => findByName(to.fields, name))
  return matches.every(Boolean) ? from.fields.map(({ type }, i) => [type, matches[i]!.type]) : undefined
}

function typeWarnings(source: ColumnSchema, target: ColumnSchema, round: boolean, zone: string): Localized[] {
  const [from, to] = [source.type, target.type]
  const pairs = innerPairs(from, to)
  if (pairs)
    return pairs.flatMap(([had, has]) => typeWarnings({ ...source, type: had }, { ...target, type: has }, round, zone))
  if (from.kind === 'uuid' && to.kind === 'binary')
    return typeWarnings({ ...source, type: UUID_BYTES }, target, round, zone)
  if (isTicks(to) && isExact(from) && scaleOf(from) === 0) return [ticksNotice(to.precision)]
  if (isTicks(from) && isExact(to)) return [ticksNotice(from.precision), ...numberWarnings(TICKS, to, round)]
  if (isNumber(from) && isNumber(to)) return numberWarnings(from, to, round)
  if ((isDated(from) && isDated(to)) || (isSpan(from) && isSpan(to))) return timeWarnings(from, to, round, zone)
  const { labels, members } = target.limits ?? {}
  if (labels) return source.limits?.labels?.every((label) => labels.includes(label)) ? [] : [NOT_CONVERTIBLE]
  if (members) return String(members) === String(source.limits?.members) ? [] : [NOT_CONVERTIBLE]
  if (to.kind === 'text' || to.kind === 'binary' || (to.kind === 'bits' && from.kind === 'bits')) {
    return [
      ...(from.kind === 'binary' && to.kind === 'text' ? [NOT_CONVERTIBLE] : []),
      ...(longest(source) > longest(target) ? [TOO_LONG] : []),
      ...(to.kind !== 'text' && to.fixed && fixedLength(from) < fixedLength(to) ? [TOO_SHORT] : []),
      ...(from.kind === 'text' && !from.fixed && to.kind === 'text' && to.fixed
        ? [rounding(say('Trailing spaces', '末尾空格'), round)]
        : []),
    ]
  }
  const alwaysFits = isNested(from)
    ? to.kind === 'json'
    : from.kind === to.kind || (from.kind === 'boolean' && isNumber(to))
  return alwaysFits ? [] : [NOT_CONVERTIBLE]
}

/** What can be lost or rejected between two columns. */
export function pairWarnings(source: ColumnSchema, target: ColumnSchema, round: boolean, zone: string): Localized[] {
  const warnings = typeWarnings(source, target, round, zone)
  const [had, has] = [source.limits ?? {}, target.limits ?? {}]
  if (source.nullable && !target.nullable)
    warnings.push(say('NULLs are rejected: the target is NOT NULL.', '目标字段非空，NULL 值会被拒绝。'))
  if (hasNarrowerRange(source, target)) warnings.push(OUT_OF_RANGE)
  if (source.type.kind === 'float' && !had.finite && has.finite) {
    warnings.push(say('NaN and infinities are rejected.', 'NaN 和无穷大会被拒绝。'))
  }
  if (has.reservedCharacters && holdsText(source.type)) {
    warnings.push(say('Values with a separator or line break are rejected.', '含有分隔符或换行符的值会被拒绝。'))
  }
  if (has.nullTexts?.includes('') && source.type.kind === 'text' && !had.nullTexts?.includes('')) {
    warnings.push(
      rounding(say('Empty strings, which the target cannot tell from NULL,', '目标无法与 NULL 区分的空字符串'), round),
    )
  }
  const decimals = had.decimals ?? (isTemporal(source.type) ? source.type.precision : Infinity)
  if ((has.doubleJsonNumbers && !had.doubleJsonNumbers) || (has.decimals ?? Infinity) < decimals) {
    warnings.push(rounding(DIGITS, round))
  }
  return [...new Set(warnings)]
}
