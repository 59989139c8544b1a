// One whole JSON text in memory, such as a web API's reply, from which values are picked by path with their bytes unchanged.
import { EVERY_ITEM, formatCount, say, type JsonPath } from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import { MAX_RECORD_BYTES, readText } from '../text/index.ts'
import { outerObject, type OuterObject } from './envelope.ts'
import { CLOSE_LIST, CLOSE_OBJECT, COMMA, MAX_DEPTH, OPEN_LIST, OPEN_OBJECT, Scanner, TooDeep } from './scanner.ts'
import { Unexpected } from './window.ts'

/** Where a value's bytes lie. */
export type Span = readonly [start: number, end: number]

export function fileInMemory(name: string, bytes: Uint8Array): InputFile {
  return {
    name,
    size: bytes.length,
    read: async (start, length) => bytes.subarray(start, start + length),
    async *stream(start = 0) {
      yield bytes.subarray(start)
    },
  }
}

export class JsonDocument {
  /** One, or one for each line of JSON Lines. */
  readonly roots: Span[] = []
  readonly #scanner: Scanner
  /** Paths mostly share their start, and passing over the records again would cost as much as reading them. */
  readonly #members = new Map<number, Map<string, Span>>()

  private constructor(scanner: Scanner) {
    this.#scanner = scanner
    for (scanner.peek(); scanner.at < scanner.end; scanner.peek()) this.roots.push(this.#value())
  }

  /** Its errors quote nothing of the text. */
  static async read(file: InputFile, encoding?: string): Promise<JsonDocument> {
    const scanner = new Scanner(readText(file, encoding))
    let size = file.size + 1
    while (!scanner.done && (await scanner.advance(size))) size *= 2
    if (!scanner.done) {
      const limit = `${MAX_RECORD_BYTES >> 20} MiB`
      throw badFile(file, say(`it is larger than ${limit}.`, `大小超过 ${limit}。`))
    }
    try {
      return new JsonDocument(scanner)
    } catch (error) {
      const [line, depth] = [formatCount(scanner.line), formatCount(MAX_DEPTH)]
      if (error instanceof TooDeep)
        throw badFile(file, say(`it is nested more than ${depth} deep.`, `嵌套超过 ${depth} 层。`))
      if (!(error instanceof Unexpected)) throw error
      if (error.at >= scanner.end) throw badFile(file, say('its JSON is cut short.', '其 JSON 不完整。'))
      throw badFile(file, say(`line ${line} is not valid JSON.`, `第 ${line} 行不是有效的 JSON。`))
    }
  }

  /** What its only object holds. Undefined for any other text. */
  get outer(): OuterObject | undefined {
    this.#scanner.at = 0
    return outerObject(this.#scanner)
  }

  isList([start]: Span): boolean {
    return this.#scanner.bytes[start] === OPEN_LIST
  }

  isObject([start]: Span): boolean {
    return this.#scanner.bytes[start] === OPEN_OBJECT
  }

  isNull([start]: Span): boolean {
    return this.#scanner.bytes[start] === 0x6e
  }

  text([start, end]: Span): string {
    return this.#scanner.bytes.toString('utf8', start, end)
  }

  /** None, unless it is a list. */
  items(list: Span): Span[] {
    const [scanner, items]: [Scanner, Span[]] = [this.#scanner, []]
    scanner.at = list[0] + 1
    if (!this.isList(list) || scanner.takes(CLOSE_LIST)) return items
    do items.push(this.#value())
    while (scanner.takes(COMMA))
    return items
  }

  /** None, unless it is an object. */
  members(object: Span): ReadonlyMap<string, Span> {
    const scanner = this.#scanner
    const members = this.#members.get(object[0]) ?? new Map<string, Span>()
    scanner.at = object[0] + 1
    if (members.size > 0 || !this.isObject(object) || scanner.takes(CLOSE_OBJECT)) return members
    do members.set(scanner.key(), this.#value())
    while (scanner.takes(COMMA))
    if (object[1] - object[0] > 4_096) this.#members.set(object[0], members)
    return members
  }

  /** The values at the end of the path. A `null` on the way stands for what would be under it. */
  select(path: JsonPath): Span[] {
    const step = (span: Span, to: JsonPath[number]): Span[] => {
      if (this.isNull(span)) return [span]
      if (to === EVERY_ITEM) return this.isList(span) ? this.items(span) : [...this.members(span).values()]
      const found = typeof to === 'number' ? this.items(span).at(to) : this.members(span).get(to)
      return found ? [found] : []
    }
    return path.reduce((spans: Span[], to) => spans.flatMap((span) => step(span, to)), this.roots)
  }

  /** As JSON Lines. */
  lines(values: readonly Span[]): Buffer {
    const out = Buffer.allocUnsafe(values.reduce((sum, [start, end]) => sum + end - start + 1, 0))
    const { bytes } = this.#scanner
    let to = 0
    for (const [start, end] of values) {
      // Within a value, such a byte can only be white space.
      for (let at = start; at < end; at++) out[to++] = Math.max(bytes[at]!, 0x20)
      out[to++] = 0x0a
    }
    return out
  }

  #value(): Span {
    const scanner = this.#scanner
    scanner.peek()
    const start = scanner.at
    scanner.value()
    return [start, scanner.at]
  }
}
