// The type and spelling of a CSV file's columns. They start from a sample, and widen when a later value demands it.
import { parseNumber, sameNumber, typeText, type Cells, type Column, type LogicalType } from '@penstock/core'
import type { ReadSettings } from '@penstock/formats'
import { seriesColumn, type DataType } from '@penstock/formats/series/types'
import { TypeGuess } from '@penstock/formats/text/guess'
import { shown, type Oddity } from '@penstock/formats/text/messages'
import { parseCells } from '@penstock/formats/text/parse'
import { settleColumns } from '@penstock/formats/text/settle'
import { plainNumber } from '@penstock/formats/text/spelling'
import { plainColumn, type TextColumn } from '@penstock/formats/text/text-column'
import { withFlagAdvice } from './messages.ts'
import type { SeriesColumn } from './reading.ts'

export interface CsvColumn {
  readonly name: string
  readonly place: number
  /** Left out where it is inferred. */
  readonly dataType?: DataType
}

export interface OddCell {
  readonly row: number
  readonly text: string
  readonly why: Oddity
}

/** All that auto mode knows, but for STRING. */
const INFERRED: Readonly<Partial<Record<LogicalType['kind'], DataType>>> = {
  boolean: 'BOOLEAN',
  int: 'INT64',
  float: 'DOUBLE',
  decimal: 'DOUBLE',
  numeric: 'DOUBLE',
}

const logicalType = (dataType: DataType): LogicalType => seriesColumn('', dataType, undefined).type

/** Undefined where the cells decide. */
function fixedType(dataType: DataType | undefined, { kinds }: TypeGuess): string | undefined {
  if (dataType === undefined) return kinds.has('date') || kinds.has('instant') ? 'text' : undefined
  if (dataType !== 'TIMESTAMP') return typeText(logicalType(dataType))
  const [first] = kinds.keys()
  return first === 'instant' ? 'instant(9)' : first === 'date' ? 'timestamp(9)' : 'int64'
}

/** As 0.10000000000000001 is: a double that was printed with more digits than it needs. */
function isPrintedDouble({ text, why }: OddCell, { marks }: TextColumn): boolean {
  const plain = why === 'needs-rounding' ? plainNumber(text.trim(), marks === 'comma' ? marks : 'point') : undefined
  const digits = plain?.includes('.') ? plain.replace(/e.*|\D/gi, '').replace(/^0+/, '').length : 0
  return digits > 0 && digits <= 100 && sameNumber(parseNumber(plain!), parseNumber(Number(plain).toPrecision(digits)))
}

export class CsvTypes {
  columns: SeriesColumn[] = []
  notices: string[] = []
  /** Changes whenever cells that were read would now be read otherwise. */
  state = ''
  private readonly given: readonly CsvColumn[]
  private readonly settings: ReadSettings
  private readonly guesses: TypeGuess[]
  /** Numbers that a DOUBLE would change, by column. */
  private readonly tooExact = new Map<number, string>()
  private spellings: TextColumn[] = []

  constructor(given: readonly CsvColumn[], settings: ReadSettings) {
    this.given = given
    this.settings = settings
    this.guesses = given.map(() => new TypeGuess())
    this.settle()
  }

  /** One `Cells` for each column. */
  sample(cells: readonly Cells[], lines: ArrayLike<number>): void {
    for (const [i, guess] of this.guesses.entries()) guess.addCells(cells[i]!, lines)
    this.settle()
  }

  /** The column's cells as its type, which may widen for them; or else the first that a given type cannot hold. */
  parse(i: number, cells: Cells, lines: () => ArrayLike<number>): Column | OddCell {
    const [guess, { dataType }] = [this.guesses[i]!, this.given[i]!]
    const isOpen = guess.kinds.size === 0 && (dataType === undefined || dataType === 'TIMESTAMP')
    const first = isOpen && cells.lengths.some((length) => length > 0) ? undefined : this.attempt(i, cells)
    if (first && !('why' in first)) return first
    guess.addCells(cells, lines())
    this.settle()
    const second = this.attempt(i, cells)
    if (!('why' in second) || dataType) return second
    this.tooExact.set(i, second.text)
    this.settle()
    return this.attempt(i, cells)
  }

  private attempt(i: number, cells: Cells): Column | OddCell {
    const spelling = this.spellings[i]!
    const odd: OddCell[] = []
    const column = parseCells(cells, spelling, (row, text, why) => odd.push({ row, text, why }))
    if (odd.length === 0) return column
    odd.sort((a, b) => a.row - b.row)
    const isDouble = !spelling.declared && spelling.schema.type.kind === 'float'
    const misfit = odd.find((cell) => !isDouble || !isPrintedDouble(cell, spelling))
    return misfit ?? parseCells(cells, { ...spelling, declared: true }, () => {})
  }

  private settle(): void {
    const { given, guesses, settings, tooExact } = this
    const fixed = given.map(({ dataType }, i) => (tooExact.has(i) ? 'text' : fixedType(dataType, guesses[i]!)))
    const types = Object.fromEntries(given.flatMap(({ name }, i) => (fixed[i] ? [[name, fixed[i]]] : [])))
    const names = given.map(({ name }) => name)
    const { columns, notes } = settleColumns(names, guesses, { ...settings, types }, { ...settings, whole: true })
    this.columns = given.map(({ name, dataType }, i) => ({
      name,
      dataType: dataType ?? INFERRED[columns[i]!.schema.type.kind] ?? 'STRING',
    }))
    this.spellings = columns.map((column, i) =>
      fixed[i] ? column : { ...column, schema: plainColumn(names[i]!, logicalType(this.columns[i]!.dataType)).schema },
    )
    this.state = JSON.stringify(this.spellings.map((one) => (one.schema.type.kind === 'text' ? null : one)))
    this.notices = [
      ...notes.map(({ en }) => withFlagAdvice(en)),
      ...Array.from(
        tooExact,
        ([i, text]) => `Column ${names[i]} is read as text, because a number would change ${shown(text)}.`,
      ),
    ]
  }
}
