import { isPresent, type Column } from '@penstock/core'

/** How rows of text become a stream: the tab-separated form of COPY and LOAD DATA, or the tuples of an INSERT. */
export interface RowSyntax {
  readonly rowStart: string
  readonly separator: string
  readonly rowEnd: string
  readonly nullText: string
  /** By byte: the letter that stands for it after a backslash, or 0 when it needs no escape. */
  readonly escapes: Uint8Array
}

/** What surrounds a column's values, but not its NULLs. */
export type Wrapping = readonly [before: string, after: string]

export function escapeTable(letters: Readonly<Record<string, string>>): Uint8Array {
  const table = new Uint8Array(256)
  for (const [character, letter] of Object.entries(letters)) table[character.charCodeAt(0)] = letter.charCodeAt(0)
  return table
}

export const TAB_SEPARATED: RowSyntax = {
  rowStart: '',
  separator: '\t',
  rowEnd: '\n',
  nullText: '\\N',
  escapes: escapeTable({ '\\': '\\', '\t': 't', '\n': 'n', '\r': 'r' }),
}

const BACKSLASH = 0x5c

function put(out: Buffer, at: number, text: Uint8Array): number {
  for (let i = 0; i < text.length; i++) out[at + i] = text[i]!
  return at + text.length
}

function putEscaped(
  out: Buffer,
  start: number,
  data: Uint8Array,
  from: number,
  to: number,
  escapes: Uint8Array,
): number {
  let at = start
  for (let i = from; i < to; i++) {
    const byte = data[i]!
    const letter = escapes[byte]!
    if (letter === 0) out[at++] = byte
    else {
      out[at++] = BACKSLASH
      out[at++] = letter
    }
  }
  return at
}

/** Joins variable-width columns that have no outliers. */
export function joinRows(columns: readonly Column[], syntax: RowSyntax, wrappings: readonly Wrapping[] = []): Buffer {
  const rows = columns[0]?.length ?? 0
  const parts = columns.map((column, i) => {
    const lead = i === 0 ? syntax.rowStart : ''
    const trail = i === columns.length - 1 ? syntax.rowEnd : syntax.separator
    const [before, after] = wrappings[i] ?? ['', '']
    return {
      column,
      before: Buffer.from(lead + before),
      after: Buffer.from(after + trail),
      absent: Buffer.from(lead + syntax.nullText + trail),
    }
  })
  let most = 0
  for (const { column, before, after, absent } of parts) {
    most += 2 * column.data.length + rows * Math.max(before.length + after.length, absent.length)
  }
  const out = Buffer.allocUnsafe(most)
  let at = 0
  for (let row = 0; row < rows; row++) {
    for (const { column, before, after, absent } of parts) {
      if (isPresent(column.validity, row)) {
        const { data, offsets } = column
        at = put(
          out,
          putEscaped(out, put(out, at, before), data, offsets[row]!, offsets[row + 1]!, syntax.escapes),
          after,
        )
      } else at = put(out, at, absent)
    }
  }
  return out.subarray(0, at)
}
