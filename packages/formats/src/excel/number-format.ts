// A cell holds only a number. Its format says whether that is a date, a time, a span or a code with leading zeros.

export interface Style {
  readonly kind: 'number' | 'date' | 'timestamp' | 'time' | 'duration'
  /** Whole numbers are filled with zeros to this many digits. */
  readonly digits: number
}

export const GENERAL: Style = { kind: 'number', digits: 0 }

/** The formats that files use without spelling them. From 27 they are Chinese, Japanese and Korean, and from 71 Thai. */
const BUILT_IN: readonly (readonly [Style['kind'], readonly number[]])[] = [
  ['date', [14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58, 71, 72, 73, 74, 81]],
  ['time', [18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56, 75, 76, 78, 80]],
  ['timestamp', [22, 77]],
  ['duration', [46, 79]],
]

/** Quoted and escaped text, spacing, and colours, conditions and locales in brackets. */
const DECORATION = /"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^\]]*\]|general|g\/通用格式|g\/標準/gs
/** Excel allows 255 characters. */
const MAX_CODE_LENGTH = 1_000

function kindOf(code: string): Style['kind'] {
  const [shown = ''] = code.replace(DECORATION, '').split(';')
  if (/\[[hms]/.test(shown)) return 'duration'
  const letters = shown.replace(/am\/pm|a\/p|e[+-]/g, '')
  // Digits belong to a time only as parts of a second.
  if (/[0#?]/.test(letters.replace(/s[.,]0+/, 's'))) return 'number'
  const hasTime = /[hs]/.test(letters)
  if (/[yd]|mmm|aaa/.test(letters)) return hasTime ? 'timestamp' : 'date'
  if (hasTime) return 'time'
  return /[me]/.test(letters) ? 'date' : 'number'
}

export function styleOf(id: number, given: string | undefined): Style {
  if (given === undefined) return { kind: BUILT_IN.find(([, ids]) => ids.includes(id))?.[0] ?? 'number', digits: 0 }
  const code = given.slice(0, MAX_CODE_LENGTH).toLowerCase()
  // Such as 00000 for a postal code, or 000-0000. Only the digits are kept.
  const [shown = ''] = code
    .replace(DECORATION, '')
    .replace(/[ ()-]/g, '')
    .split(';')
  return { kind: kindOf(code), digits: /^0{2,}$/.test(shown) ? shown.length : 0 }
}
