// Several expressions and filters as one query.
import type { Batch } from '@penstock/core'
import type { ReadHost } from '../contract.ts'
import { rowRange, rowsWhereTrue, takeFrame, withColumns, withOnly, type Frame } from './frame.ts'
import { inputsOf, type Operand, type Slot } from './ops.ts'
import type { Fusable } from './schedule.ts'
import { distinctOperands, isAboutValue, operandBatch, type Statement, type Statements } from './statements.ts'

/**
 * It has no WHERE. A filter is a column, so that each node's rows can be counted, and a CASE keeps later expressions
 * from the rows that it dropped, which an optimiser that moves filters would not.
 */
export function fusedSql(parts: readonly Fusable[], results: readonly Slot[], table: string): string {
  let [from, items, inLevel] = [table, [] as string[], new Set<Slot>()]
  let guard: Slot | undefined
  const level = (): string => `(select *, ${items.join(', ')} from ${from})`
  for (const part of parts) {
    if (part.kind === 'keep') guard = part.condition
    if (part.kind !== 'sql') continue
    if ([...inputsOf(part), guard].some((slot) => slot && inLevel.has(slot)))
      [from, items, inLevel] = [level(), [], new Set()]
    items.push(`${guard ? `case when ${guard.name} then ${part.sql} end` : part.sql} as ${part.output.name}`)
    inLevel.add(part.output)
  }
  return `select ${results.map(({ name }) => name).join(', ')} from ${level()}`
}

export class FusedQuery {
  private readonly parts: readonly Fusable[]
  private readonly needed: ReadonlySet<Slot>
  private readonly host: ReadHost
  private readonly operands: readonly Operand[]
  private readonly results: readonly Slot[]
  private readonly statement: Statement

  constructor(parts: readonly Fusable[], needed: ReadonlySet<Slot>, statements: Statements, host: ReadHost) {
    const ops = parts.filter((part) => part.kind === 'sql')
    const made = new Set(ops.map(({ output }) => output.name))
    const conditions = new Set(parts.flatMap((part) => (part.kind === 'keep' ? [part.condition] : [])))
    this.parts = parts
    this.needed = needed
    this.host = host
    this.operands = distinctOperands(ops.flatMap(({ operands }) => operands)).filter(({ name }) => !made.has(name))
    // DuckDB skips what is not selected, and with it the failures that reject rows.
    this.results = ops
      .filter(({ output, onFailure }) => needed.has(output) || conditions.has(output) || onFailure)
      .map(({ output }) => output)
    this.statement = statements.lane()(
      this.operands,
      (table) => fusedSql(parts, this.results, table),
      this.results.map(({ type }) => type),
    )
  }

  /** Returns the rows that are left to do, if it fails on one of them. */
  async *run(frame: Frame): AsyncGenerator<Frame, Frame | undefined> {
    let isRefused = false
    const operands = operandBatch(this.operands, frame, () => (isRefused = true))
    if (isRefused) return frame
    let done = 0
    try {
      for await (const result of this.statement(operands)) {
        const start = done
        done += result.length
        yield this.survivors(withOnly(frame, this.needed), start, result)
      }
      return undefined
    } catch (error) {
      if (!isAboutValue(error)) throw error
      return takeFrame(frame, rowRange(done, frame.length))
    }
  }

  private survivors(frame: Frame, start: number, { length, columns }: Batch): Frame {
    const made = withColumns({ length, columns: new Map(), kinds: undefined }, this.results, columns)
    let rows = rowRange(0, length)
    for (const part of this.parts) {
      if (part.kind === 'keep') rows = rowsWhereTrue(made.columns.get(part.condition)!, rows)
      else if (part.kind === 'count' && rows.length > 0) this.host.count(part.table, rows.length)
    }
    const kept = takeFrame(withOnly(made, this.needed), rows).columns
    const passed = takeFrame(frame, start === 0 ? rows : rows.map((row) => start + row))
    return withColumns(passed, [...kept.keys()], [...kept.values()])
  }
}
