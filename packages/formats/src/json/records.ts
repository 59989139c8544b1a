// Finds a file's records: objects one after another, in lists, or in a list that an outer object wraps.
import { formatCount, say, type Localized, type PenstockError } from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import { MAX_RECORD_BYTES, readText } from '../text/index.ts'
import { isEnvelopeKey } from './envelope.ts'
import { Row } from './grid.ts'
import { MAX_KEYS, TooManyKeys, type Keys } from './keys.ts'
import { CLOSE_LIST, CLOSE_OBJECT, COMMA, MAX_DEPTH, OPEN_LIST, OPEN_OBJECT, Scanner, TooDeep } from './scanner.ts'
import { Unexpected } from './window.ts'

export interface Wrapping {
  /** The keys that lead to the records. */
  readonly path: readonly string[]
  /** The user gave them, and so wants nothing else. */
  readonly given: boolean
}

const CORRECT_IT = say('Correct it there, or export the file again.', '请修正该处，或重新导出文件。')
const NAME_THE_KEY = say(
  'Set the option "records" to the key that holds them, or to a dot to read the outer object as one row.',
  '请将 "records" 选项设为记录所在的键；设为一个点则把最外层对象读作一行。',
)

export class Records {
  readonly scanner: Scanner
  wrapping: Wrapping = { path: [], given: false }
  /** The values of the record that `next` found, by the places of their keys. */
  readonly row = new Row(MAX_KEYS)
  /** Where that record starts, and how many there have been. */
  line = 0
  number = 0
  isObject = true
  /** The place of a key that it has twice, or -1. */
  repeated = -1

  readonly #file: InputFile
  readonly #keys: Keys
  readonly #lastSeen = new Float64Array(MAX_KEYS)
  #attempt = 0
  /** How many wrapping objects are open, and how many of them have shown their key of the path. */
  #level = 0
  #found = 0
  #inList = false
  #needsComma = false

  constructor(file: InputFile, encoding: string | undefined, keys: Keys) {
    this.#file = file
    this.#keys = keys
    this.scanner = new Scanner(readText(file, encoding))
  }

  get finished(): boolean {
    return this.scanner.done && this.scanner.at === this.scanner.end && this.#level === 0 && !this.#inList
  }

  /** Reads on. What earlier records point to is then gone. */
  async advance(least?: number): Promise<void> {
    if (await this.scanner.advance(least)) return
    const [{ line }, limit] = [this.scanner, `${MAX_RECORD_BYTES / 2 ** 20} MiB`]
    const what = say(
      `the value at line ${line} is larger than the limit of ${limit} for one record.`,
      `第 ${line} 行的值超过了单条记录 ${limit} 的上限。`,
    )
    const remedy = say(
      'If it wraps the records, set the option "records" to their key.',
      '如果记录包在其中，请将 "records" 选项设为记录所在的键。',
    )
    throw badFile(this.#file, what, remedy)
  }

  /** False once the window holds no further whole record. */
  next(): boolean {
    const { scanner } = this
    for (;;) {
      scanner.peek()
      const { at, line } = scanner
      if (at === scanner.end && (!scanner.done || this.finished)) return false
      try {
        if (this.#step()) return true
      } catch (error) {
        if (!(error instanceof Unexpected) || error.at < scanner.end || scanner.done) throw this.#fault(error, line)
        scanner.at = at
        scanner.line = line
        return false
      }
    }
  }

  /** Passes a record, and says so, or else one piece of what surrounds records. No state changes before that is whole. */
  #step(): boolean {
    const { scanner } = this
    if (this.#inList) {
      if (scanner.takes(CLOSE_LIST)) {
        this.#inList = false
        this.#needsComma = true
        return false
      }
      if (this.#needsComma) scanner.expect(COMMA)
      return this.#record()
    }
    if (this.#level === 0) return this.#enter()
    const wanted = this.wrapping.path[this.#level - 1]
    if (scanner.takes(CLOSE_OBJECT)) {
      if (this.#found < this.#level) throw this.#notWrapped()
      this.#found = --this.#level
      this.#needsComma = true
      return false
    }
    if (this.#needsComma) scanner.expect(COMMA)
    const key = scanner.key()
    if (key === wanted) {
      const isRecord = this.#enter()
      this.#found = Math.max(this.#found, this.#level - (isRecord || this.#inList ? 0 : 1))
      return isRecord
    }
    if (!this.wrapping.given && !isEnvelopeKey(key)) throw this.#moreThanWrapper(key)
    scanner.value()
    this.#needsComma = true
    return false
  }

  #enter(): boolean {
    const { scanner } = this
    if (this.#level < this.wrapping.path.length) {
      if (!scanner.takes(OPEN_OBJECT)) {
        throw scanner.at === scanner.end ? new Unexpected(scanner.at) : this.#notWrapped()
      }
      this.#level++
    } else if (scanner.takes(OPEN_LIST)) this.#inList = true
    else return this.#record()
    this.#needsComma = false
    return false
  }

  #record(): boolean {
    const { scanner, row } = this
    const attempt = ++this.#attempt
    row.count = 0
    this.repeated = -1
    this.isObject = scanner.takes(OPEN_OBJECT)
    this.line = scanner.line
    if (!this.isObject) scanner.value()
    else if (!scanner.takes(CLOSE_OBJECT)) {
      this.#keys.startRecord()
      do {
        const place = this.#keys.next(scanner)
        scanner.peek()
        const start = scanner.at
        const kind = scanner.value()
        if (this.#lastSeen[place] === attempt) this.repeated = place
        else row.add(place, start, scanner.at, kind)
        this.#lastSeen[place] = attempt
      } while (scanner.takes(COMMA))
      scanner.expect(CLOSE_OBJECT)
    }
    this.#needsComma = true
    this.number++
    return true
  }

  #notWrapped(): PenstockError {
    const [{ line }, path] = [this.scanner, this.wrapping.path.join('.')]
    const what = say(`the value at line ${line} has no "${path}".`, `第 ${line} 行的值中没有 "${path}"。`)
    return badFile(this.#file, what, NAME_THE_KEY)
  }

  #moreThanWrapper(key: string): PenstockError {
    const [{ line }, path] = [this.scanner, this.wrapping.path.join('.')]
    const what = say(
      `line ${line} has "${key}" beside the records under "${path}", and it would be left out.`,
      `第 ${line} 行在 "${path}" 中的记录之外还有 "${key}"，它会被遗漏。`,
    )
    return badFile(this.#file, what, NAME_THE_KEY)
  }

  #fault(error: unknown, startLine: number): unknown {
    const { line, bytes, end } = this.scanner
    const fault = (what: Localized, remedy?: Localized): PenstockError => badFile(this.#file, what, remedy)
    if (error instanceof TooDeep) {
      const limit = formatCount(MAX_DEPTH)
      return fault(
        say(`line ${line} is nested more than ${limit} deep.`, `第 ${line} 行的嵌套超过 ${limit} 层。`),
        CORRECT_IT,
      )
    }
    if (error instanceof TooManyKeys) {
      const limit = formatCount(MAX_KEYS)
      return fault(
        say(
          `by line ${line} it has more than ${limit} different keys.`,
          `到第 ${line} 行已有超过 ${limit} 个不同的键。`,
        ),
        say('Keys become columns, so export it as a list of records.', '每个键会成为一个字段，请将其导出为记录列表。'),
      )
    }
    if (!(error instanceof Unexpected)) return error
    if (error.at >= end) {
      return fault(
        say(
          `it is cut short: the JSON at line ${startLine} never ends.`,
          `文件不完整：第 ${startLine} 行的 JSON 没有结束。`,
        ),
      )
    }
    const found = JSON.stringify(bytes.toString('utf8', error.at, Math.min(error.at + 80, end)).slice(0, 16))
    const [en, zh] =
      line > startLine ? [`, in what starts at line ${startLine}`, `（始于第 ${startLine} 行）`] : ['', '']
    return fault(
      say(`line ${line} is not valid JSON at ${found}${en}.`, `第 ${line} 行在 ${found} 处不是有效的 JSON${zh}。`),
      CORRECT_IT,
    )
  }
}
