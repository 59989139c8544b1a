// Several expressions and filters as one query.
import { isDated } from '@penstock/core'
import type { ReadHost } from '../contract.ts'
import { zeroDateRows } from '../expression/operands.ts'
import {
  columnsAt,
  concatFrames,
  rowRange,
  rowsWhereTrue,
  sliceFrame,
  takeFrame,
  withColumns,
  withOnly,
  type Frame,
} from './frame.ts'
import { inputsOf, type Operand, type Slot, type SqlOp } from './ops.ts'
import type { Fusable, Placed } from './schedule.ts'
import { distinctOperands, isAboutValue, operandBatch, type Statement, type Statements } from './statements.ts'

/**
 * It has no WHERE. A filter is a column, so that each node's rows can be counted, and a CASE keeps later expressions
 * from the rows that it dropped, which an optimiser that moves filters would not.
 */
function fusedSql(parts: readonly Fusable[], results: readonly Slot[], table: string): string {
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

interface DateRead {
  readonly node: string
  readonly label: string
  readonly slot: Slot
}

/** Once for each node and column. Read as text, a zero date stays what it is. */
function datesReadBy(ops: readonly Placed<SqlOp>[]): DateRead[] {
  const reads = ops.flatMap(({ table: { node }, operands }) =>
    operands
      .filter(({ type, inputs }) => type.kind !== 'text' && isDated(inputs[0]!.type))
      .map(({ label, inputs }) => ({ node, label, slot: inputs[0]! })),
  )
  return [...new Map(reads.map((read) => [`${read.slot.name} ${read.node}`, read])).values()]
}

export class FusedQuery {
  private readonly parts: readonly Fusable[]
  private readonly needed: ReadonlySet<Slot>
  private readonly host: ReadHost
  private readonly operands: readonly Operand[]
  private readonly dates: readonly DateRead[]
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
    this.dates = datesReadBy(ops)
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
  async *run(frames: readonly Frame[]): AsyncGenerator<Frame, Frame | undefined> {
    for (const frame of frames) this.countZeroDates(frame)
    let isRefused = false
    const operands = frames.map((frame) => operandBatch(this.operands, frame, () => (isRefused = true)))
    if (isRefused) return concatFrames(frames)
    const waiting = [...frames]
    try {
      for await (const { length, columns } of this.statement(...operands)) {
        const made = withColumns({ length, columns: new Map(), kinds: undefined }, this.results, columns)
        for (let done = 0; done < length;) {
          const frame = waiting.shift()!
          const count = Math.min(frame.length, length - done)
          if (count < frame.length) waiting.unshift(sliceFrame(frame, count, frame.length))
          const kept = this.survivors(sliceFrame(frame, 0, count), sliceFrame(made, done, done + count))
          done += count
          if (kept.length > 0) yield kept
        }
      }
      return undefined
    } catch (error) {
      if (!isAboutValue(error)) throw error
      return concatFrames(waiting)
    }
  }

  private countZeroDates({ columns }: Frame): void {
    for (const { node, label, slot } of this.dates) {
      const column = columns.get(slot)
      const count = column ? zeroDateRows(column).length : 0
      if (count > 0) this.host.nulled?.(node, label, count)
    }
  }

  private survivors(given: Frame, made: Frame): Frame {
    let rows = rowRange(0, given.length)
    for (const part of this.parts) {
      if (part.kind === 'keep') rows = rowsWhereTrue(made.columns.get(part.condition)!, rows)
      else if (part.kind === 'count' && rows.length > 0) this.host.count(part.table, rows.length)
    }
    return takeFrame(withOnly(withColumns(given, this.results, columnsAt(made, this.results)), this.needed), rows)
  }
}
