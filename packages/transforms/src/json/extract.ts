// Values out of a column of JSON text, spelt as they were written.
import {
  copyBytes,
  EVERY_ITEM,
  isPresent,
  makeColumn,
  newBitmap,
  say,
  setBit,
  shortText,
  viewOf,
  type Column,
  type JsonPath,
  type LogicalType,
} from '@penstock/core'
import type { Refuse } from '../rows/ops.ts'
import { textAt } from '../rows/values.ts'
import { BACKSLASH, CLOSE_LIST, COMMA, INVALID, JsonScanner, OPEN_LIST, OPEN_OBJECT, QUOTE } from './scan.ts'

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()]
const NULL_START = 'n'.charCodeAt(0)

function hasEscape(data: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (data[at] === BACKSLASH) return true
  return false
}

const unescaped = (data: Uint8Array, start: number, end: number): string =>
  JSON.parse(decoder.decode(data.subarray(start, end))) as string

class PathFinder {
  readonly scanner: JsonScanner
  /** Where each value that was found starts. */
  readonly found: number[] = []
  private readonly column: Column
  private readonly path: JsonPath
  private readonly keys: readonly Uint8Array[]
  private readonly refuse: Refuse

  constructor(column: Column, path: JsonPath, refuse: Refuse) {
    this.scanner = new JsonScanner(column.data)
    this.column = column
    this.path = path
    this.keys = path.map((step) => encoder.encode(String(step)))
    this.refuse = refuse
  }

  /** Gives the start of the row's value; `INVALID` for NULL, and for text that is not JSON, which it refuses. */
  search(row: number): number {
    const { column } = this
    this.found.length = 0
    if (!isPresent(column.validity, row)) return INVALID
    const start = this.scanner.document(column.offsets[row]!, column.offsets[row + 1]!)
    if (start !== INVALID) this.follow(start, 0)
    else {
      const value = shortText(textAt(column, row))
      this.refuse(row, say(`${value} is not JSON.`, `${value} 不是有效的 JSON。`))
    }
    return start
  }

  private follow(start: number, depth: number): void {
    const step = this.path[depth]
    if (step === undefined) return void this.found.push(start)
    const { scanner } = this
    const isObject = scanner.byte(start) === OPEN_OBJECT
    if (!isObject && scanner.byte(start) !== OPEN_LIST) return
    if (step !== EVERY_ITEM && isObject !== (typeof step === 'string')) return
    const wanted = typeof step === 'number' && step < 0 ? step + this.count(start) : step
    // Of a key that repeats, the last counts.
    let match = INVALID
    for (let at = scanner.next(start, true), place = 0; at !== INVALID; place++) {
      const value = isObject ? scanner.key(at) : at
      if (step === EVERY_ITEM) this.follow(value, depth + 1)
      else if (isObject ? this.isKey(at, depth) : place === wanted) match = value
      at = scanner.next(scanner.value(value))
    }
    if (match !== INVALID) this.follow(match, depth + 1)
  }

  private count(list: number): number {
    const { scanner } = this
    let count = 0
    for (let at = scanner.next(list, true); at !== INVALID; at = scanner.next(scanner.value(at))) count++
    return count
  }

  private isKey(start: number, depth: number): boolean {
    const [{ data }, key, end] = [this.scanner, this.keys[depth]!, this.scanner.string(start)]
    if (hasEscape(data, start, end)) return unescaped(data, start, end) === this.path[depth]
    if (end - start - 2 !== key.length) return false
    for (let i = 0; i < key.length; i++) if (data[start + 1 + i] !== key[i]) return false
    return true
  }
}

/** As text, a string loses its quotes and `null` is NULL. A path with `*` gives a JSON list of all that it finds. */
export function extractJson(column: Column, path: JsonPath, form: 'text' | 'json', refuse: Refuse): Column {
  const { length, data } = column
  const finder = new PathFinder(column, path, refuse)
  const { scanner, found } = finder
  const out = new Uint8Array(data.length + 2 * length)
  const [from, to, offsets, validity] = [viewOf(data), viewOf(out), new Int32Array(length + 1), newBitmap(length)]
  const isList = path.includes(EVERY_ITEM)
  let at = 0
  const copy = (start: number, end: number): void => {
    copyBytes(from, start, to, at, end - start)
    at += end - start
  }
  const writeList = (): void => {
    out[at++] = OPEN_LIST
    for (const [i, start] of found.entries()) {
      if (i > 0) out[at++] = COMMA
      copy(start, scanner.value(start))
    }
    out[at++] = CLOSE_LIST
  }
  const writeOne = (start: number, row: number): void => {
    const end = scanner.value(start)
    if (form === 'json' || data[start] !== QUOTE) return copy(start, end)
    if (!hasEscape(data, start, end)) return copy(start + 1, end - 1)
    const text = unescaped(data, start, end)
    if (text.isWellFormed()) at += encoder.encodeInto(text, out.subarray(at)).written
    else refuse(row, say(`${shortText(text)} holds half of a character.`, `${shortText(text)} 含有不完整的字符。`))
  }
  for (let row = 0; row < length; row++) {
    const isThere = finder.search(row) !== INVALID && (isList || found.length > 0)
    if (isThere && (isList || form === 'json' || data[found[0]!] !== NULL_START)) {
      setBit(validity, row)
      if (isList) writeList()
      else writeOne(found[0]!, row)
    }
    offsets[row + 1] = at
  }
  return makeColumn({ type: { kind: form }, length, validity, offsets, data: out.slice(0, at) })
}

export const JSON_ITEMS: LogicalType = { kind: 'array', element: { kind: 'json' } }

/** The items of each row's JSON list. `null` has none, and any other value is refused. */
export function jsonItems(column: Column, refuse: Refuse): Column {
  const { length, data } = column
  const finder = new PathFinder(column, [EVERY_ITEM], refuse)
  const out = new Uint8Array(data.length)
  const [from, to, offsets, ends] = [viewOf(data), viewOf(out), new Int32Array(length + 1), [0]]
  let at = 0
  for (let row = 0; row < length; row++) {
    const first = data[finder.search(row)]
    if (first === OPEN_LIST) {
      for (const start of finder.found) {
        const size = finder.scanner.value(start) - start
        copyBytes(from, start, to, at, size)
        ends.push((at += size))
      }
    } else if (first !== undefined && first !== NULL_START) {
      const value = shortText(textAt(column, row))
      refuse(row, say(`${value} is not a JSON list.`, `${value} 不是 JSON 数组。`))
    }
    offsets[row + 1] = ends.length - 1
  }
  const items = { length: ends.length - 1, offsets: Int32Array.from(ends), data: out.subarray(0, at) }
  return makeColumn({ type: JSON_ITEMS, length, offsets, elements: makeColumn({ type: { kind: 'json' }, ...items }) })
}
