import {
  formatCount,
  say,
  typeText,
  type ColumnSchema,
  type Localized,
  type Misfit,
  type PenstockError,
} from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'

/** Why a cell cannot be read as its column's type. */
export type Oddity = Misfit | 'unknown-marks' | 'unknown-order' | 'zoned' | 'not-zoned'

/** A user's text within a message: in quotes, on one line, and short. */
export function shown(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60).toWellFormed()}…` : text)
}

export const SET_DECIMAL_MARK = say(
  'Set the "decimalMark" option to point or comma (in a URL, ?decimalMark=comma).',
  '请将 decimalMark 选项设为 point 或 comma（URL 中写作 ?decimalMark=comma）。',
)

export const SET_DATE_ORDER = say(
  'Set the "dateOrder" option to dmy or mdy (in a URL, ?dateOrder=dmy).',
  '请将 dateOrder 选项设为 dmy 或 mdy（URL 中写作 ?dateOrder=dmy）。',
)

export function setType(name: string, example: string): Localized {
  const query = `?type.${name.replace(/[\s%&#=+?]/g, encodeURIComponent)}=${example}`
  return say(
    `Give the column another type with the "types" option (in a URL, ${query}).`,
    `请用 types 选项为该字段指定其他类型（URL 中写作 ${query}）。`,
  )
}

function explain({ name, type }: ColumnSchema, why: Oddity): [what: Localized, fix: Localized] {
  const spelt = typeText(type)
  switch (why) {
    case 'unknown-marks':
      return [say('has marks that can be read two ways', '中的符号有两种读法'), SET_DECIMAL_MARK]
    case 'unknown-order':
      return [say('may have the day or the month first', '无法确定是日在前还是月在前'), SET_DATE_ORDER]
    case 'zoned':
      return [say(`has a time zone, unlike ${spelt}`, `带有时区，而 ${spelt} 不带时区`), setType(name, 'text')]
    case 'not-zoned':
      return [say('has no time zone, so it is no instant', '不带时区，不是 instant'), setType(name, 'text')]
    case 'needs-rounding': {
      const wider = type.kind === 'date' || type.kind === 'timestamp' ? 'timestamp(9)' : 'text'
      const isNumber = type.kind === 'int' || type.kind === 'decimal' || type.kind === 'float'
      return [
        say(`has more digits than ${spelt} keeps`, `的位数超出了 ${spelt} 的精度`),
        setType(name, isNumber ? 'decimal' : wider),
      ]
    }
    case 'out-of-range':
    case 'too-long':
      return [say(`does not fit in ${spelt}`, `超出了 ${spelt} 的范围`), setType(name, 'text')]
    default:
      return [say(`cannot be read as ${spelt}`, `无法读作 ${spelt}`), setType(name, 'text')]
  }
}

export function oddValue(place: Localized, column: ColumnSchema, text: string, why: Oddity): Localized {
  const [what, fix] = explain(column, why)
  return say(
    `${place.en}, column ${column.name}: ${shown(text)} ${what.en}. ${fix.en}`,
    `${place.zh}，字段 ${column.name}：${shown(text)} ${what.zh}。${fix.zh}`,
  )
}

export function emptyFile(file: Pick<InputFile, 'name'>): PenstockError {
  return badFile(
    file,
    say('it is empty, so it has no columns.', '文件为空，没有任何字段。'),
    say('Export it again, or leave it out.', '请重新导出，或排除该文件。'),
  )
}

export function sampleNote(rows: number, further = 0): Localized {
  const [first, rest] = [formatCount(rows), formatCount(further)]
  const also = further > 0 ? say(` and ${rest} from further in`, `及其后抽取的 ${rest} 行`) : say('', '')
  return say(
    `Types are inferred from the first ${first} rows${also.en}. A later value that does not fit rejects its row.`,
    `字段类型根据前 ${first} 行${also.zh}推断。之后不符合类型的值会使其所在行被拒绝。`,
  )
}

const TOTAL = /^(?:(?:grand |sub)?totals?|sum|合计|总计|小计|汇总)[:：]?$/i

/** For a last row whose first cell says that it sums up the others. */
export function totalNote(firstCell: string, line: number, unit: 'line' | 'row' = 'line'): Localized | undefined {
  if (!TOTAL.test(firstCell.trim())) return undefined
  const [at, text] = [formatCount(line), shown(firstCell.trim())]
  return say(
    `${unit === 'line' ? 'Line' : 'Row'} ${at} starts with ${text}, and is read as data. To leave it out, set the "footerLines" option.`,
    `第 ${at} 行以 ${text} 开头，按数据行读取。如需排除，请设置 footerLines 选项。`,
  )
}
