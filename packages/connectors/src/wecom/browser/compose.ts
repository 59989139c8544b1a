// Rows to the text of messages. It loads in a browser, so the form shows exactly what a run would send.
import { findByName, listNames, parseOrThrow, PenstockError, say, TimeZone } from '@penstock/core'
import type { Mailing, SampleMailing, ShownMessage } from '@penstock/core'
import { fitsOneMessage, pieces, withoutMentions } from './content.ts'
import { MESSAGES_PER_MINUTE } from './limits.ts'
import { messageOptions, type MessageOptions } from '../options.ts'
import { valueText } from './value-text.ts'

type Row = readonly (string | null)[]

/** One row may take up a minute of the robot's messages, and no more. */
const MOST_PIECES = MESSAGES_PER_MINUTE
const PLACEHOLDER = /\{\{([^{}]*)\}\}/

export interface Draft {
  readonly rows: number
  readonly text: string
}

/** Fills a template in one pass, so that braces in a value stay as they are. */
function compile(template: string, names: readonly string[]): (values: readonly string[]) => string {
  const known = names.map((name, place) => ({ name, place }))
  const parts = template.split(PLACEHOLDER).map((part, i) => {
    const place = i % 2 === 0 ? part : findByName(known, part.trim())?.place
    if (place !== undefined) return place
    throw new PenstockError(
      'invalid',
      say(`The message uses {{${part}}}, and there is no such field.`, `消息中使用了 {{${part}}}，但没有这个字段。`),
      say(`Use one of: ${listNames(names)}.`, `可用的字段：${listNames(names)}。`),
    )
  })
  return (values) => parts.map((part) => (typeof part === 'string' ? part : values[part])).join('')
}

export class Composer {
  readonly options: MessageOptions
  readonly #textOf: (row: Row) => string
  readonly #titleOf: (rows: number) => string

  constructor({ table, columns, options, timeZone }: Mailing) {
    this.options = parseOrThrow(messageOptions, options)
    const { template, title } = this.options
    const names = columns.map(({ name }) => name)
    const zone = new TimeZone(timeZone)
    const lines = (values: readonly string[]): string => values.map((value, i) => `${names[i]}: ${value}`).join('\n')
    const fill = template === undefined ? lines : compile(template, names)
    const fillTitle = compile(title === undefined ? '' : `${title}\n`, ['count', 'table'])
    this.#textOf = (row) => fill(columns.map(({ type }, i) => valueText(type, row[i] ?? null, zone)))
    this.#titleOf = (rows) => fillTitle([String(rows), table])
  }

  /** A digest holds whole rows only, so a row that is too long for one message has a draft to itself. */
  *drafts(rows: readonly Row[]): Generator<Draft> {
    let held: string[] = []
    for (const row of rows) {
      const text = this.#textOf(row)
      const isFull = held.length === this.options.rowsPerMessage
      if (held.length > 0 && (isFull || !fitsOneMessage(this.#draftOf([...held, text]).text))) {
        yield this.#draftOf(held)
        held = []
      }
      held.push(text)
    }
    if (held.length > 0) yield this.#draftOf(held)
  }

  #draftOf(texts: readonly string[]): Draft {
    const gap = texts.some((text) => text.includes('\n')) ? '\n\n' : '\n'
    return { rows: texts.length, text: withoutMentions(this.#titleOf(texts.length) + texts.join(gap)) }
  }
}

/** The content of each message that a draft takes. WeCom refuses a blank one. */
export function contentsOf({ text }: Draft): string[] {
  const contents = [...pieces(text).take(MOST_PIECES + 1)]
  if (contents.length > MOST_PIECES) {
    throw new PenstockError(
      'rejected',
      say(`Its text would take more than ${MOST_PIECES} messages.`, `其内容需要拆成 ${MOST_PIECES} 条以上的消息。`),
      say('Leave out its long fields, or shorten them in the query.', '请去掉过长的字段，或在查询中截短。'),
    )
  }
  if (text.trim()) return contents.filter((content) => content.trim())
  throw new PenstockError(
    'rejected',
    say('Its message would be empty.', '其消息内容为空。'),
    say('Add some words of your own to the text of each row.', '请在每行的内容中加入固定文字。'),
  )
}

export function showMessage(sample: SampleMailing): ShownMessage[] {
  const composer = new Composer(sample)
  const { mentionedList = [], mentionedMobileList = [] } = composer.options
  const mentions = [...new Set([...mentionedList, ...mentionedMobileList])]
  const [first] = composer.drafts(sample.rows)
  return (first ? contentsOf(first) : []).map((text, i) => ({ text, mentions: i === 0 ? mentions : [] }))
}
