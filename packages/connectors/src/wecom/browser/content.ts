// Makes any text fit to be a message's content.
import { MAX_TEXT_BYTES } from './limits.ts'

const MENTION = /(?<=<)@|@(?=all\b|所有人)/gi

const encoder = new TextEncoder()
const room = new Uint8Array(MAX_TEXT_BYTES)

/** How many of the text's UTF-16 units one message holds. It never ends within a code point. */
const fittingLength = (text: string): number => encoder.encodeInto(text, room).read

export function fitsOneMessage(text: string): boolean {
  return fittingLength(text) === text.length
}

/** WeCom takes `<@userid>` in the content as a mention. The full-width sign reads alike and mentions nobody. */
export function withoutMentions(text: string): string {
  return text.toWellFormed().replace(MENTION, '＠')
}

function cutOf(text: string): number {
  const most = fittingLength(text)
  if (most === text.length) return most
  const lineEnd = text.lastIndexOf('\n', most - 1) + 1
  if (lineEnd > most / 2) return lineEnd
  // An accent or a joined emoji stays whole, unless that one character is longer than a message.
  const cut = new Intl.Segmenter().segment(text.slice(0, most + 2)).containing(most)!.index || most
  // Cutting an address such as ops@allied.example could leave a mention of everyone.
  return /@all$/i.test(text.slice(0, cut)) ? cut - '@all'.length : cut
}

/** Pieces that each fit a message and together are the text. */
export function* pieces(text: string): Generator<string> {
  for (let rest = text, cut; rest; rest = rest.slice(cut)) yield rest.slice(0, (cut = cutOf(rest)))
}
