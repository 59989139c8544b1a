import type { Batch, LogicalType } from '@penstock/core'
import { rowNumbers, SqlError, type Duck, type Session, type SqlTable } from '@penstock/duckdb'
import { columnsAt, type Frame } from './frame.ts'
import type { Operand, Refuse } from './ops.ts'

/** Gives one row for each row of the operands, in order, in one or more batches. */
export type Statement = (...operands: readonly Batch[]) => AsyncIterable<Batch>

export function isAboutValue(error: unknown): error is SqlError {
  return error instanceof SqlError && error.isAboutValue
}

export function distinctOperands(operands: readonly Operand[]): Operand[] {
  return [...new Map(operands.map((operand) => [operand.name, operand])).values()]
}

/** A table needs a column, even for an expression that reads none. */
export function operandTable(name: string, operands: readonly Operand[]): SqlTable {
  return { name, fields: operands.length > 0 ? operands : [{ name: 'place', type: rowNumbers(0).type }] }
}

export function operandBatch(operands: readonly Operand[], frame: Frame, refuse: Refuse): Batch {
  const columns = operands.map(({ inputs, prepare }) => {
    const given = columnsAt(frame, inputs)
    return prepare ? prepare(given, refuse) : given[0]!
  })
  return { length: frame.length, columns: columns.length > 0 ? columns : [rowNumbers(frame.length)] }
}

/** The queries of one read. Nothing is loaded or prepared before a batch needs it. */
export class Statements {
  private readonly duck: () => Promise<Duck>
  private readonly signal: AbortSignal
  private readonly sessions: Promise<Session>[] = []

  constructor(duck: () => Promise<Duck>, signal: AbortSignal) {
    this.duck = duck
    this.signal = signal
  }

  /** Statements that share the result must never run at the same time. A later stage runs while an earlier one yields. */
  lane(): (operands: readonly Operand[], sql: (table: string) => string, results: readonly LogicalType[]) => Statement {
    let session: Promise<Session> | undefined
    let tables = 0
    const open = (): Promise<Session> => {
      const opened = this.duck().then((duck) => duck.session(this.signal))
      this.sessions.push(opened)
      return opened
    }
    return (operands, sql, results) => {
      const table = operandTable(`operands_${tables++}`, operands)
      const types = results.map((type) => ({ type }))
      let prepared: Promise<Statement> | undefined
      return async function* (...batches) {
        prepared ??= (session ??= open()).then((own) => own.prepare(table, sql(table.name), types))
        yield* (await prepared)(...batches)
      }
    }
  }

  async close(): Promise<void> {
    for (const opened of await Promise.allSettled(this.sessions))
      if (opened.status === 'fulfilled') await opened.value.close()
  }
}
