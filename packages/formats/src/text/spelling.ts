// Numbers and dates as people and spreadsheets write them, turned into the plain text that `parseColumn` reads.

export type DecimalMark = 'point' | 'comma'
export type DateOrder = 'dmy' | 'mdy'

function numberPattern(mark: string, group: string, more = ''): RegExp {
  const grouped = String.raw`[1-9]\d{0,2}(?<gap>[${group} \u00a0\u202f'’])\d{3}(?:\k<gap>\d{3})*`
  return new RegExp(
    String.raw`^(?<whole>0|[1-9]\d*|${grouped}${more})?(?:[${mark}](?<part>\d+))?(?<power>[eE][+-]?\d{1,4})?$`,
  )
}

const NUMBERS: Readonly<Record<DecimalMark, RegExp>> = {
  // In India, groups before the last have two digits.
  point: numberPattern('.', ',', String.raw`|[1-9]\d?(?:,\d\d)+,\d{3}`),
  comma: numberPattern(',', '.'),
}

export const NON_FINITE = /^(?:NaN|nan|[+-]?(?:[Ii]nf|Infinity))$/

/**
 * The number that trimmed text is when `mark` is its decimal mark. What could as well be a code is none: `007`, `+86138`,
 * `1e5`, `138 123 456`, `(1)`. Those count only where the column is `declared` to hold numbers.
 */
export function plainNumber(text: string, mark: DecimalMark, declared = false): string | undefined {
  const leading = /^[-−]/.test(text)
  const accounting = !leading && /^\(.*\)$|-$/.test(text)
  let digits = leading ? text.slice(1) : accounting ? text.slice(text[0] === '(' ? 1 : 0, -1) : text
  if (declared) digits = digits.replace(leading || accounting ? /^0+(?=\d)/ : /^\+?(?:0+(?=\d))?/, '')
  const { whole, gap = '', part, power = '' } = NUMBERS[mark].exec(digits)?.groups ?? {}
  if (whole === undefined && part === undefined) return undefined
  if (part === undefined && !declared && (accounting || gap === ' ' || /^e\d/i.test(power))) return undefined
  const sign = leading || accounting ? '-' : ''
  return `${sign}${whole?.replace(/\D/g, '') ?? '0'}${part === undefined ? '' : `.${part}`}${power}`
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ')

/** Loosely spelt dates have likely years, which tells them from part numbers such as 4711-1-2. */
export const isLikelyYear = (year: number): boolean => (year >= 1600 && year < 2300) || year === 9999

const YEAR = String.raw`(?<year>\d{4})`
const DAYS = [
  String.raw`${YEAR}-(?<month>\d\d)-(?<day>\d\d)`,
  String.raw`${YEAR}(?<gap>[-/.])(?<month>\d\d?)\k<gap>(?<day>\d\d?)`,
  String.raw`(?<first>\d\d?)(?<gap>[-/.])(?<second>\d\d?)\k<gap>${YEAR}`,
  String.raw`${YEAR} ?[年년] ?(?<month>\d\d?) ?[月월] ?(?<day>\d\d?) ?[日号일]`,
  String.raw`(?<day>\d\d?)[- ](?<name>[a-z]{3,9})\.?,?[- ]${YEAR}`,
  String.raw`(?<name>[a-z]{3,9})\.? (?<day>\d\d?),? ${YEAR}`,
].map((day) => new RegExp(String.raw`^${day}(?:(?:T|,? +|(?<=\D))(?<clock>.+))?$`, 'i'))

const CLOCK =
  /^(?<before>[上下]午)? ?(?<hour>\d\d?)[:时](?<minute>\d\d)(?:[:分](?<second>\d\d(?:[.,]\d+)?)秒?|分)? ?(?<after>[AP]M)? ?(?<zone>Z|UTC|GMT|[+-]\d\d(?::?[0-5]\d){0,2})?$/i

function plainClock(text: string): string | undefined {
  const { before, hour, minute, second = '00', after, zone = '' } = CLOCK.exec(text.replace(/\s/g, ' '))?.groups ?? {}
  const half = before ?? after
  if (hour === undefined || (half && Number(hour) > 12)) return undefined
  const hours = half ? (Number(hour) % 12) + (/^[p下]/i.test(half) ? 12 : 0) : hour
  return `${hours}:${minute}:${second.replace(',', '.')}${/^[a-z]/i.test(zone) ? 'Z' : zone}`
}

/** Trimmed text as `Y-M-D[ H:MM:SS[.f][zone]]`, if it has the look of a date. The date need not exist. */
export function plainDate(text: string, order: DateOrder): string | undefined {
  for (const pattern of DAYS) {
    const found = pattern.exec(text)?.groups
    if (!found || (pattern !== DAYS[0] && !isLikelyYear(Number(found.year)))) continue
    const { year, first, second, name, clock } = found
    const named = name && String(MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1)
    const month = found.month ?? named ?? (order === 'dmy' ? second : first)
    const day = found.day ?? (order === 'dmy' ? first : second)
    if (clock === undefined) return `${year}-${month}-${day}`
    const time = plainClock(clock)
    return time && `${year}-${month}-${day} ${time}`
  }
  return undefined
}
