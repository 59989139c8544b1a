// From a type and a rule to the function that makes its values.
import {
  cast,
  columnBytes,
  entryType,
  gatherBytes,
  isExact,
  isTemporal,
  makeColumn,
  newBitmap,
  newCells,
  parseNumber,
  parseTypeText,
  setBit,
  takeColumn,
  textsOf,
  toTextColumn,
  typeText,
  widthOf,
} from '@penstock/core'
import type { Column, DecimalType, LogicalType, StructType } from '@penstock/core'
import { longestValue, spread } from '@penstock/formats/columnar/rows'
import { jsonLinesEncoder } from '@penstock/formats/json/encode'
import { exactly } from '../file-tables/fit-column.ts'
import { randomBooleans, randomStrings, randomUuids, type Stringy } from './bytes.ts'
import { fault, literalColumn, overflows } from './literals.ts'
import type { GeneratorTableOptions, Rule } from './manifest.ts'
import { countedSequence, floatSequence, randomCounted, randomFloats } from './numbers.ts'
import { between, drawOffsets, fraction, keyOf, seedFor, word, type Maker } from './random.ts'
import { randomTimes, timeSequence } from './times.ts'

export const MAX_ROW_BYTES = 32 << 20

export interface Recipe {
  readonly make: Maker
  /** About the most that one value takes. */
  readonly bytes: number
  readonly nullable?: boolean
}

export interface TableRules {
  readonly rowCount: number
  readonly defaults: NonNullable<GeneratorTableOptions['defaults']>
}

const INT64 = { kind: 'int', bits: 64 } as const
const JSON_SHAPE = parseTypeText('struct<id:int32,name:text,active:boolean>') as StructType

export function rowNumbers(from: number, below: number): Uint32Array {
  const rows = new Uint32Array(below - from)
  for (let i = 0; i < rows.length; i++) rows[i] = from + i
  return rows
}

export function tooWide(): Error {
  const size = `${MAX_ROW_BYTES >> 20} MB`
  return fault(`One row would take more than ${size}.`, `单行数据将超过 ${size}。`, [
    'Lower its lengths and sizes.',
    '请减小 length 和 size。',
  ])
}

function amountOf(given: string | number, setting: string, limit = Infinity): [least: number, most: number] {
  const [least = 0, most = least] = String(given).split('-').map(Number)
  if (least > most) throw fault(`Its ${setting} must go from less to more.`, `其 ${setting} 范围必须从小到大。`)
  if (most > limit) throw fault(`Its ${setting} is more than its type holds.`, `其 ${setting} 超出了类型允许的长度。`)
  if (most > MAX_ROW_BYTES) throw tooWide()
  return [least, most]
}

/** A setting that would have no effect is a mistake. */
function refuseOthers(rule: Rule, type: LogicalType, ...taken: (keyof Rule)[]): void {
  const idle = Object.entries(rule).find(
    ([name, value]) => value !== undefined && name !== 'nulls' && !taken.includes(name as keyof Rule),
  )?.[0]
  if (!idle) return
  const other = taken.find((name) => (name === 'choices' || name === 'start') && rule[name] !== undefined)
  if (other) throw fault(`It has ${other}, so it cannot have ${idle}.`, `已设置 ${other}，不能再设置 ${idle}。`)
  if (idle === 'step') throw fault('It has a step but no start.', '设置了 step，但没有设置 start。')
  throw fault(`${idle} does not apply to ${typeText(type)}.`, `${idle} 不适用于类型 ${typeText(type)}。`)
}

/** Decimals that travel as text are made with 38 digits. */
function decimalFor(type: Extract<LogicalType, { kind: 'numeric' }>, rule: Rule): DecimalType {
  const places = [rule.min, rule.max, rule.start, rule.step].map(
    (bound) => -(parseNumber(String(bound))?.exponent ?? 0),
  )
  const scale = Math.min(type.scale ?? 38, 38, Math.max(Math.min(type.scale ?? 2, 18), ...places))
  const whole = (type.precision ?? Infinity) - (type.scale ?? 0)
  return { kind: 'decimal', precision: Math.max(1, Math.min(38, whole + scale)), scale }
}

function mapped({ make, bytes }: Recipe, change: (column: Column) => Column): Recipe {
  return { make: (rows) => change(make(rows)), bytes: bytes + 48 }
}

function sequence(type: LogicalType, rule: Rule, { rowCount }: TableRules): Recipe {
  refuseOthers(rule, type, 'start', 'step')
  const bytes = widthOf(type)
  if (isExact(type) || type.kind === 'date') return { make: countedSequence(type, rule, rowCount), bytes }
  if (isTemporal(type)) return { make: timeSequence(type, rule, rowCount), bytes }
  if (type.kind === 'float') return { make: floatSequence(type, rule, rowCount), bytes }
  if (type.kind !== 'text') throw fault(`${typeText(type)} cannot count.`, `类型 ${typeText(type)} 不能用作序列。`)
  const digits = mapped({ make: countedSequence(INT64, rule, rowCount), bytes }, (made) => toTextColumn(made, type))
  const ends = digits.make(Uint32Array.of(0, Math.max(0, rowCount - 1)))
  if (longestValue(ends) > (type.length ?? Infinity)) throw overflows(type)
  return digits
}

function choices(type: LogicalType, rule: Rule, seed: number): Recipe {
  refuseOthers(rule, type, 'choices')
  const all = literalColumn(rule.choices!, type, (index) => [`Its choice ${index + 1}`, `其第 ${index + 1} 个候选值`])
  const make: Maker = (rows) =>
    takeColumn(
      all,
      rows.map((row) => between(keyOf(seed, row), 0, 0, all.length - 1)),
    )
  return { make, bytes: columnBytes(all) / all.length, nullable: rule.choices!.includes(null) }
}

function strings(type: Stringy, rule: Rule, seed: number): Recipe {
  refuseOthers(rule, type, 'length')
  const [least, most] = amountOf(rule.length ?? Math.min(8, type.length ?? 8), 'length', type.length)
  return { make: randomStrings(type, least, most, seed), bytes: most + 4 }
}

function structs(type: StructType, seed: number, table: TableRules): Recipe {
  const fields = type.fields.map((field) => recipeFor(field.type, {}, seedFor(seed, field.name), table))
  return {
    make: (rows) => makeColumn({ type, length: rows.length, fields: fields.map(({ make }) => make(rows)) }),
    bytes: fields.reduce((sum, { bytes }) => sum + bytes, 0),
  }
}

function jsonObjects({ length, fields }: Column): Column {
  const lines = jsonLinesEncoder(JSON_SHAPE.fields.map(({ name }) => name))({ length, columns: fields! })
  const cells = newCells(lines, length)
  for (let row = 0, at = 0; row < length; at += cells.lengths[row++]! + 1) {
    cells.starts[row] = at
    cells.lengths[row] = lines.indexOf(0x0a, at) - at
  }
  return gatherBytes(cells, { kind: 'json' })
}

/** For each element of each row, what `numberOf` gives for its row's key and its place. */
function elementNumbers(
  seed: number,
  rows: Uint32Array,
  offsets: Int32Array,
  numberOf: (key: number, place: number) => number,
): Uint32Array {
  const numbers = new Uint32Array(offsets[rows.length]!)
  for (let i = 0; i < rows.length; i++) {
    const key = keyOf(seed, rows[i]!)
    for (let at = offsets[i]!; at < offsets[i + 1]!; at++) numbers[at] = numberOf(key, at - offsets[i]!)
  }
  return numbers
}

/** Different values, of which each map takes a run, so that it repeats no key. */
function keyPool(type: LogicalType, size: number, seed: number, table: TableRules): Column {
  const { make, bytes } = recipeFor(type, { nulls: 0 }, seed, table)
  const count = 256 + 4 * size
  if (count * (bytes + 64) > MAX_ROW_BYTES) throw tooWide()
  const drawn = make(rowNumbers(0, count))
  const places = new Map(textsOf(drawn).map((text, place) => [text, place]))
  places.delete(null)
  return takeColumn(drawn, [...places.values()])
}

/** The rule's `size` is the list's own. Its bounds and length are those of the values within. */
function lists(
  type: Extract<LogicalType, { kind: 'array' | 'map' }>,
  rule: Rule,
  seed: number,
  table: TableRules,
): Recipe {
  refuseOthers(rule, type, 'size', 'min', 'max', 'length')
  const { size = 3, min, max, length } = rule
  const inner = type.kind === 'array' ? type.element : type.value
  const item = recipeFor(inner, { min, max, length }, seedFor(seed, 'item'), table)
  const [least, most] = amountOf(size, 'size')
  const keys = type.kind === 'map' ? keyPool(type.key, most, seedFor(seed, 'key'), table) : undefined
  const room = keys?.length ?? Infinity
  const make: Maker = (rows) => {
    const offsets = drawOffsets(seed, rows, Math.min(least, room), Math.min(most, room))
    let elements = item.make(elementNumbers(seed, rows, offsets, word))
    if (keys && type.kind === 'map') {
      const places = elementNumbers(seed, rows, offsets, (key, place) => ((key >>> 1) + place) % room)
      const fields = [takeColumn(keys, places), elements]
      elements = makeColumn({ type: entryType(type), length: places.length, fields })
    }
    return makeColumn({ type, length: rows.length, offsets, elements })
  }
  return { make, bytes: 4 + most * (4 + item.bytes + (keys ? columnBytes(keys) / (room || 1) : 0)) }
}

function values(type: LogicalType, rule: Rule, seed: number, table: TableRules): Recipe {
  if (rule.choices) return choices(type, rule, seed)
  if (type.kind === 'numeric') {
    const fixed = decimalFor(type, rule)
    const isPadded = fixed.scale < (type.scale ?? 0)
    const how = exactly(() => {})
    return mapped(values(fixed, rule, seed, table), (made) =>
      isPadded ? cast(made, type, how) : toTextColumn(made, type),
    )
  }
  if (rule.start !== undefined) return sequence(type, rule, table)
  if (type.kind === 'array' || type.kind === 'map') return lists(type, rule, seed, table)
  if (type.kind === 'text' || type.kind === 'binary' || type.kind === 'bits') return strings(type, rule, seed)
  const bytes = widthOf(type) || 1
  if (type.kind === 'boolean' || type.kind === 'uuid' || type.kind === 'json' || type.kind === 'struct') {
    refuseOthers(rule, type)
    if (type.kind === 'struct') return structs(type, seed, table)
    if (type.kind !== 'json') return { make: type.kind === 'uuid' ? randomUuids(seed) : randomBooleans(seed), bytes }
    return mapped(structs(JSON_SHAPE, seed, table), jsonObjects)
  }
  refuseOthers(rule, type, 'min', 'max')
  if (type.kind === 'float') return { make: randomFloats(type, rule, seed), bytes }
  return { make: isTemporal(type) ? randomTimes(type, rule, seed) : randomCounted(type, rule, seed), bytes }
}

function withNulls({ make, bytes }: Recipe, share: number, seed: number): Recipe {
  return {
    bytes,
    nullable: true,
    make(rows) {
      const validity = newBitmap(rows.length)
      const present = new Uint32Array(rows.length)
      let count = 0
      for (let i = 0; i < rows.length; i++) {
        if (fraction(keyOf(seed, rows[i]!), 0) < share) continue
        setBit(validity, i)
        present[count++] = rows[i]!
      }
      return spread(make(present.subarray(0, count)), validity, rows.length)
    },
  }
}

/** Whether a default's `type` means this one: in full, or by its name alone, as `decimal` and `array` do. */
function isMeant(given: string, type: LogicalType): boolean {
  const parsed = parseTypeText(given)
  const [wanted, own] = [parsed ? typeText(parsed) : given.toLowerCase(), typeText(type)]
  return own === wanted || own.split(/[(<]/)[0] === wanted
}

/** A column that says anything of its values takes only the default share of NULLs and size. */
export function recipeFor(type: LogicalType, own: Rule, seed: number, table: TableRules): Recipe {
  const { type: _, ...usual } = table.defaults.find((given) => isMeant(given.type, type)) ?? { type }
  const { nulls = (usual as Rule).nulls ?? 0, ...said } = own
  const rule: Rule = Object.values(said).some((value) => value !== undefined)
    ? { size: (usual as Rule).size, ...said }
    : usual
  const recipe = values(type, said.choices ? said : rule, seed, table)
  if (recipe.bytes > MAX_ROW_BYTES) throw tooWide()
  return nulls > 0 ? withNulls(recipe, nulls, seedFor(seed, 'nulls')) : recipe
}
