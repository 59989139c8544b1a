import { say } from '@penstock/core'
import type { ReadOptions } from '../options.ts'
import { badSyntax, unescapeOption } from '../text/syntax.ts'

/** Those that are looked for, the likeliest first. */
export const DELIMITERS = [',', '\t', ';', '|', '\x01']

export interface Dialect {
  readonly delimiter: Buffer
  /** -1 for none. */
  readonly quote: number
  /** -1 for none: a quote within quotes is then doubled. */
  readonly escape: number
  readonly nullText: Buffer
  readonly trim: boolean
}

export type DialectOptions = Pick<ReadOptions, 'delimiter' | 'quote' | 'escape' | 'nullText' | 'trim'>

export function dialectOf(options: DialectOptions): Dialect {
  const { quote = '"', nullText = '', trim = false } = options
  const delimiter = unescapeOption(options.delimiter ?? ',')
  const escape = options.escape === quote ? '' : (options.escape ?? '')
  const marks = [quote, escape].filter(Boolean)
  if (marks.some((mark) => mark > '~' || delimiter.includes(mark)) || /[\r\n]/.test(delimiter + quote + escape)) {
    throw badSyntax(
      say(
        'The quote and the escape must be ASCII characters that the separator lacks, and none of them a line break.',
        '引号和转义字符必须是分隔符以外的 ASCII 字符，且三者都不能是换行符。',
      ),
    )
  }
  if (nullText.includes(delimiter) || /[\r\n]/.test(nullText) || (quote && nullText.includes(quote))) {
    throw badSyntax(
      say(
        'The text for NULL may not hold a separator, a quote or a line break.',
        'NULL 的表示不能包含分隔符、引号或换行符。',
      ),
    )
  }
  return {
    delimiter: Buffer.from(delimiter),
    quote: quote ? quote.charCodeAt(0) : -1,
    escape: escape ? escape.charCodeAt(0) : -1,
    nullText: Buffer.from(nullText),
    trim,
  }
}
