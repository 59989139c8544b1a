import { formatCount, isNested, retype, say, typeText, type Batch, type Localized } from '@penstock/core'
import type { InputFile } from '../format.ts'
import { compressionOf } from '../text/input.ts'
import { oddValue, parseBatch, plainColumn, setType, shown, type TextColumn } from '../text/index.ts'
import type { Description } from './describe.ts'
import { Grid, NO_COLUMN } from './grid.ts'
import { Keys, MAX_KEYS } from './keys.ts'
import { Records } from './records.ts'
import { holdsNumbers, needsComma, useComma } from './sample.ts'
import { BOOLEAN, ESCAPED_STRING, isEndless, NESTED, NULL, NUMBER, STRING, unescape } from './scanner.ts'
import { WINDOW_BYTES } from './window.ts'

const STRINGS = STRING | ESCAPED_STRING
const ANY = NUMBER | BOOLEAN | STRINGS | NESTED

const SMALL_RECORD_BYTES = 32

/** Full-sized buffers for each of many small files, or pages of an API, would cost more than reading them. */
function windowFor(file: InputFile): number {
  return compressionOf(file) ? WINDOW_BYTES : Math.min(WINDOW_BYTES, file.size + 16_384)
}

/** Unless the user chose the type, "12" is not taken for a number, nor 1 for true. Text takes any value as it is spelt. */
function kindsTaken(column: TextColumn): number {
  const { type } = column.schema
  if (column.declared || type.kind === 'text' || type.kind === 'json') return ANY
  if (holdsNumbers(column)) return NUMBER
  if (type.kind === 'boolean') return BOOLEAN
  return isNested(type) ? NESTED | STRINGS : STRINGS
}

const isJson = ({ schema }: TextColumn): boolean => schema.type.kind === 'json'
/** Others read an empty cell as NULL. */
const takesEmpty = ({ schema: { type }, declared }: TextColumn): boolean =>
  declared || type.kind === 'text' || type.kind === 'bits' || type.kind === 'binary'

/** Gathers records into batches. */
class Collector {
  readonly grid: Grid
  readonly #file: InputFile
  readonly #records: Records
  readonly #keys: Keys
  readonly #columns: readonly TextColumn[]
  readonly #taken: Uint8Array
  readonly #isJson: readonly boolean[]
  readonly #needsComma: readonly boolean[]
  readonly #lines: Float64Array
  #unreadable = new Map<number, Localized>()
  #before = 0

  constructor(file: InputFile, records: Records, keys: Keys, all: readonly TextColumn[], asked: readonly number[]) {
    this.#file = file
    this.#records = records
    this.#keys = keys
    this.grid = new Grid(MAX_KEYS, [...all.keys()], asked, Math.ceil(windowFor(file) / SMALL_RECORD_BYTES))
    this.#columns = asked.map((place) => all[place]!)
    this.#taken = Uint8Array.from(this.#columns, kindsTaken)
    this.#isJson = this.#columns.map(isJson)
    this.#needsComma = this.#columns.map(needsComma)
    this.#lines = new Float64Array(this.grid.capacity)
  }

  add(): void {
    const { grid } = this
    const { row, line, isObject, repeated, scanner } = this.#records
    const { bytes } = scanner
    this.#lines[grid.count] = line
    if (!isObject)
      this.#refuse(say('this is not an object. Write each row as one.', '此处不是对象。请将每一行写成对象。'))
    if (repeated >= 0) this.#refuseRepeated(repeated)
    for (let i = 0; i < row.count; i++) {
      const kind = row.kinds[i]!
      if (kind === NULL) continue
      const lane = grid.lanes[row.places[i]!]!
      if (lane === NO_COLUMN) this.#refuseNew(i)
      if (lane < 0) continue
      let start = row.starts[i]!
      let end = row.ends[i]!
      if (this.#isJson[lane]) {
        if (kind === NUMBER && bytes[end - 1]! > 0x39) this.#refuseValue(lane, start, end)
        else grid.set(lane, start, end)
        continue
      }
      if ((kind & STRINGS) !== 0) {
        start++
        end = kind === STRING ? end - 1 : unescape(bytes, start, end - 1)
        if (end < 0) {
          this.#refuseHalfPair(i)
          continue
        }
        if (end === start && !takesEmpty(this.#columns[lane]!)) this.#refuseValue(lane, start, end)
      } else if (kind === NUMBER && this.#needsComma[lane]) useComma(bytes, start, end)
      if ((kind & this.#taken[lane]!) === 0 && !isEndless(bytes, start, end)) this.#refuseKind(lane, kind, start, end)
      grid.set(lane, start, end)
    }
    grid.count++
  }

  take(): Batch {
    const { grid } = this
    // The scanner has checked their JSON already.
    const columns = this.#columns.map((column) => (isJson(column) ? plainColumn('', { kind: 'text' }) : column))
    const cells = grid.cells(this.#records.scanner.bytes)
    const batch = parseBatch(grid.count, cells, columns, (row) => this.#placeOf(row), this.#unreadable)
    this.#before += grid.count
    this.#unreadable = new Map()
    grid.clear()
    return { ...batch, columns: batch.columns.map((column, i) => retype(column, this.#columns[i]!.schema.type)) }
  }

  /** One line may hold many records. */
  #placeOf(row: number): Localized {
    const [{ name }, line, record] = [this.#file, formatCount(this.#lines[row]!), formatCount(this.#before + row + 1)]
    if (line === record) return say(`${name}, line ${line}`, `${name}，第 ${line} 行`)
    return say(`${name}, line ${line} (record ${record})`, `${name}，第 ${line} 行（第 ${record} 条记录）`)
  }

  #refuse({ en, zh }: Localized): void {
    const row = this.grid.count
    if (this.#unreadable.has(row)) return
    const place = this.#placeOf(row)
    this.#unreadable.set(row, say(`${place.en}: ${en}`, `${place.zh}：${zh}`))
  }

  #refuseRepeated(place: number): void {
    const key = shown(this.#keys.names[place]!)
    this.#refuse(say(`the key ${key} is there twice. Remove one of them.`, `键 ${key} 出现了两次。请删除其中一个。`))
  }

  #refuseNew(i: number): void {
    const { row, scanner } = this.#records
    const name = this.#keys.names[row.places[i]!]!
    const [key, value] = [
      shown(name),
      scanner.bytes.toString('utf8', row.starts[i], Math.min(row.ends[i]!, row.starts[i]! + 60)),
    ]
    const query = `?type.${encodeURIComponent(name.toWellFormed())}=${row.kinds[i] === NESTED ? 'json' : 'text'}`
    this.#refuse(
      say(
        `the key ${key} (${value}) is in none of the first records, so it has no column. Add one with the "types" option (in a URL, ${query}).`,
        `键 ${key}（${value}）未在开头的记录中出现，因此没有对应的字段。请用 types 选项添加（URL 中写作 ${query}）。`,
      ),
    )
  }

  #refuseHalfPair(i: number): void {
    const name = this.#keys.names[this.#records.row.places[i]!]!
    const [key, fix] = [shown(name), setType(name, 'json')]
    this.#refuse(
      say(
        `the value of ${key} has half of a \\u surrogate pair, which is no character. ${fix.en}`,
        `${key} 的值含有不完整的 \\u 代理对，不是有效字符。${fix.zh}`,
      ),
    )
  }

  #refuseKind(lane: number, kind: number, start: number, end: number): void {
    const { name, type } = this.#columns[lane]!.schema
    const text = this.#records.scanner.bytes.toString('utf8', start, Math.min(end, start + 240))
    const value = (kind & STRINGS) === 0 ? text.slice(0, 60).toWellFormed() : shown(text)
    const what =
      (kind & STRINGS) !== 0
        ? say('a string', '字符串')
        : kind === NESTED
          ? say('a list or an object', '列表或对象')
          : kind === NUMBER
            ? say('a number', '数字')
            : say('a boolean', '布尔值')
    const fix = setType(name, kind === NESTED ? 'json' : 'text')
    this.#refuse(
      say(
        `the key ${shown(name)} has ${what.en}, ${value}, and its column is ${typeText(type)}. ${fix.en}`,
        `键 ${shown(name)} 的值 ${value} 是${what.zh}，而该字段的类型是 ${typeText(type)}。${fix.zh}`,
      ),
    )
  }

  #refuseValue(lane: number, start: number, end: number): void {
    const row = this.grid.count
    const text = this.#records.scanner.bytes.toString('utf8', start, end)
    if (this.#unreadable.has(row)) return
    this.#unreadable.set(row, oddValue(this.#placeOf(row), this.#columns[lane]!.schema, text, 'unreadable'))
  }
}

export async function* readJsonBatches(
  file: InputFile,
  encoding: string | undefined,
  { keys: names, columns, wrapping }: Description,
  asked: readonly number[],
): AsyncGenerator<Batch> {
  const keys = new Keys(names)
  const records = new Records(file, encoding, keys)
  records.wrapping = wrapping
  const collector = new Collector(file, records, keys, columns, asked)
  const { grid } = collector
  try {
    while (!records.finished) {
      await records.advance(windowFor(file))
      while (records.next()) {
        collector.add()
        if (grid.count === grid.capacity) yield collector.take()
      }
      if (grid.count > 0) yield collector.take()
    }
  } finally {
    await records.scanner.close()
  }
}
