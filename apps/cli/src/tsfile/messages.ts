import { PenstockError, problemText, say, type ColumnSchema, type Problem } from '@penstock/core'
import type { Oddity } from '@penstock/formats/text/messages'
import { misfitReason, shortText } from '@penstock/runtime'

/** The command line is in English alone. */
export function refusal(message: string, remedy: string): PenstockError {
  return new PenstockError('bad-file', say(message, message), say(remedy, remedy))
}

const SET_DECIMAL_MARK = 'Give --decimal_mark point or comma.'
const SET_DATE_ORDER = 'Give --date_order dmy or mdy.'
const FLAG_ADVICE: Readonly<Record<string, string>> = {
  encoding: 'Give its encoding with --encoding, such as GBK or UTF-16LE, or check --format.',
  decimalMark: SET_DECIMAL_MARK,
  dateOrder: SET_DATE_ORDER,
}

/** A reader's message may end in advice on a job's options. Here they are flags, or do not exist. */
export function withFlagAdvice(text: string): string {
  const advice = /(?<=\. )[^."]*"(\w+)" option.*$/
  return text.replace(advice, (_, option: string) => FLAG_ADVICE[option] ?? '').trim()
}

export const failureText = (problem: Problem): string => withFlagAdvice(problemText(problem, 'en'))

const SET_PRECISION = 'with --time_precision or, in a schema file, time_precision'

function explain(why: Oddity, text: string | null | undefined, target: ColumnSchema): [what: string, fix: string] {
  const [value, isTime] = [shortText(text), target.nativeType === 'TIMESTAMP']
  switch (why) {
    case 'unknown-marks':
      return [`${value} has marks that can be read two ways.`, SET_DECIMAL_MARK]
    case 'unknown-order':
      return [`${value} may have the day or the month first.`, SET_DATE_ORDER]
    case 'zoned':
    case 'not-zoned':
      return [`${value} has ${why === 'zoned' ? 'a' : 'no'} time zone, unlike the column.`, 'Write its values alike.']
    case 'null':
      return ['the time is missing.', 'Give every row a time.']
    case 'skipped-time':
      return [`${value} is a time that the zone’s clocks skip.`, 'Give the right --time_zone, such as UTC.']
    default:
      if (isTime && why === 'needs-rounding')
        return [
          `${value} is finer than the time precision.`,
          `Set a finer one ${SET_PRECISION}; a number must be whole.`,
        ]
      if (isTime && why === 'out-of-range')
        return [`${value} is out of range for the time precision.`, `Set the right one ${SET_PRECISION}.`]
      if (isTime)
        return [`${value} is not a time.`, 'Write all its values as whole numbers, or all as in 2024-01-31 10:30:00.']
      return [misfitReason(why, text, target).en, 'Correct it, or give the column another type in a --schema file.']
  }
}

/** `place` names the file and the line or row. */
export function badValue(
  place: string,
  target: ColumnSchema,
  text: string | null | undefined,
  why: Oddity,
): PenstockError {
  const [what, fix] = explain(why, text, target)
  return refusal(`${place}, column ${target.name}: ${what}`, fix)
}
