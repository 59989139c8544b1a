// One expression by itself, for a batch that holds rows on which something fails.
import { makeColumn, newBitmap, say, setBit, takeRows, type Batch, type Column, type Localized } from '@penstock/core'
import { SqlError } from '@penstock/duckdb'
import { inUsersWords } from '../expression/messages.ts'
import { isTrue, rowRange, takeFrame, withColumns, type Frame } from './frame.ts'
import type { Operand, Refuse, SqlOp } from './ops.ts'
import { distinctOperands, isAboutValue, operandBatch, type Statement, type Statements } from './statements.ts'

/** DuckDB's own words cost a query for each row. */
const MOST_EXPLAINED = 200
const SHOWN_CHARACTERS = 120

export class LoneExpression {
  private readonly op: SqlOp
  private readonly operands: readonly Operand[]
  private readonly values: Statement
  /** True in the rows on which it fails. DuckDB refuses it for an expression that calls `random` or `error`. */
  private trial: Statement | undefined
  private explained = 0

  constructor(op: SqlOp, statements: Statements) {
    const prepare = statements.lane()
    this.op = op
    this.operands = distinctOperands(op.operands)
    this.values = prepare(this.operands, (table) => `select ${op.sql} from ${table}`, [op.output.type])
    this.trial = prepare(this.operands, (table) => `select try((${op.sql}) is null) is null from ${table}`, [
      { kind: 'boolean' },
    ])
  }

  async *run(frame: Frame, refuse: Refuse): AsyncGenerator<Frame> {
    const { output, onFailure } = this.op
    if (onFailure !== 'false') {
      for await (const [rows, column] of this.evaluate(frame, refuse))
        yield withColumns(takeFrame(frame, rows), [output], [column])
      return
    }
    const data = newBitmap(frame.length)
    for await (const [rows, column] of this.evaluate(frame, () => {}))
      for (const [i, row] of rows.entries()) if (isTrue(column, i)) setBit(data, row)
    yield withColumns(frame, [output], [makeColumn({ type: output.type, length: frame.length, data })])
  }

  /** The rows on which it does not fail, in order, with their values. */
  private async *evaluate(frame: Frame, refuse: Refuse): AsyncGenerator<[Int32Array, Column]> {
    const failed = new Set<number>()
    const fail: Refuse = (row, reason, column = this.op.column) => {
      failed.add(row)
      refuse(row, reason, column)
    }
    const operands = operandBatch(this.operands, frame, fail)
    const sound = (): Int32Array => rowRange(0, frame.length).filter((row) => !failed.has(row))
    for (const row of await this.suspects(operands, sound())) {
      const reason = await this.explain(takeRows(operands, [row]))
      if (reason) fail(row, reason)
    }
    yield* this.halving(operands, sound(), fail)
  }

  private async suspects(operands: Batch, rows: Int32Array): Promise<number[]> {
    const found: number[] = []
    if (!this.trial || rows.length === 0) return found
    let done = 0
    try {
      for await (const { length, columns } of this.trial(takeRows(operands, rows))) {
        for (let i = 0; i < length; i++) if (isTrue(columns[0]!, i)) found.push(rows[done + i]!)
        done += length
      }
    } catch (error) {
      if (!(error instanceof SqlError)) throw error
      if (!error.isAboutValue) this.trial = undefined
    }
    return found
  }

  private async explain(row: Batch): Promise<Localized | undefined> {
    if (this.op.onFailure === 'false' || this.explained++ >= MOST_EXPLAINED) return this.reason()
    try {
      await Array.fromAsync(this.values(row))
      return undefined
    } catch (error) {
      if (!isAboutValue(error)) throw error
      return this.reason(error)
    }
  }

  /** Finds the failures that the trial did not. */
  private async *halving(operands: Batch, rows: Int32Array, fail: Refuse): AsyncGenerator<[Int32Array, Column]> {
    if (rows.length === 0) return
    let done = 0
    try {
      for await (const { length, columns } of this.values(takeRows(operands, rows))) {
        done += length
        yield [rows.subarray(done - length, done), columns[0]!]
      }
    } catch (error) {
      if (!isAboutValue(error)) throw error
      if (rows.length === 1) return fail(rows[0]!, this.reason(error))
      const middle = (done + rows.length) >> 1
      yield* this.halving(operands, rows.subarray(done, middle), fail)
      yield* this.halving(operands, rows.subarray(middle), fail)
    }
  }

  private reason(error?: SqlError): Localized {
    const text = (this.op.text ?? this.op.column ?? '').replace(/\s+/g, ' ')
    const shown = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : text
    if (!error) return say(`${shown} cannot be computed for this row.`, `无法对该行计算 ${shown}。`)
    const detail = inUsersWords(error.detail, this.operands)
    return say(`${shown} cannot be computed: ${detail}`, `无法计算 ${shown}：${detail}`)
  }
}
