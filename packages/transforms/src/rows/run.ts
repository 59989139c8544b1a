// Streams batches through the stages of a chain.
import { rowsWhere, type Batch, type Localized } from '@penstock/core'
import type { Duck } from '@penstock/duckdb'
import type { ReadHost } from '../contract.ts'
import { slotsOf, type Made } from '../made.ts'
import { columnsAt, rowsWhereTrue, takeFrame, withColumns, withOnly, type Frame } from './frame.ts'
import { FusedQuery } from './fused-query.ts'
import { LoneExpression } from './lone-expression.ts'
import type { CodeOp, PickOp, Refuse, Slot, SqlOp } from './ops.ts'
import { schedule, type Fusable, type Placed, type Query, type Stage } from './schedule.ts'
import { Statements } from './statements.ts'
import { textAt } from './values.ts'

type Frames = AsyncIterable<Frame> | Iterable<Frame>
type Pass = (frame: Frame) => Frames

class Chain {
  private readonly host: ReadHost
  private readonly statements: Statements

  constructor(host: ReadHost, statements: Statements) {
    this.host = host
    this.statements = statements
  }

  passOf(work: Stage['work'] | Fusable, needed?: ReadonlySet<Slot>): Pass {
    const lean = (frame: Frame): Frame => (needed ? withOnly(frame, needed) : frame)
    switch (work.kind) {
      case 'count':
        return (frame) => {
          this.host.count(work.table, frame.length)
          return [frame]
        }
      case 'keep':
        return (frame) => [takeFrame(lean(frame), rowsWhereTrue(frame.columns.get(work.condition)!))]
      case 'code':
        return (frame) => [this.make(work, frame, lean)]
      case 'pick':
        return (frame) => this.pick(work, frame, lean)
      case 'sql':
        return this.lonePass(work)
      case 'query':
        return this.queryPass(work, needed!)
    }
  }

  /** Rejects each row once, showing it as it came to the node. */
  private refuser(table: Made, frame: Frame, refused = new Set<number>()): Refuse {
    return (row: number, reason: Localized, column?: string) => {
      if (refused.has(row)) return
      refused.add(row)
      const values = [...slotsOf(table.inputs[0]!)].flatMap(([name, slot]) => {
        const own = frame.columns.get(slot)
        return own ? [[name, textAt(own, row)] as const] : []
      })
      this.host.fail({ node: table.node, ...(column && { column }), reason, values: Object.fromEntries(values) })
    }
  }

  private make(op: Placed<CodeOp>, frame: Frame, lean: (frame: Frame) => Frame): Frame {
    const refused = new Set<number>()
    const columns = op.make(columnsAt(frame, op.inputs), this.refuser(op.table, frame, refused), frame.length)
    const made = lean(withColumns(frame, op.outputs, columns))
    if (refused.size === 0) return made
    return takeFrame(
      made,
      rowsWhere(frame.length, (row) => !refused.has(row)),
    )
  }

  private *pick(op: Placed<PickOp>, frame: Frame, lean: (frame: Frame) => Frame): Generator<Frame> {
    const rest = lean(frame)
    const picking = { ...frame, passing: [...rest.columns.values()], refuse: this.refuser(op.table, frame) }
    for (const { rows, columns = [] } of op.pick(columnsAt(frame, op.inputs), picking))
      yield withColumns(takeFrame(rest, rows), op.outputs, columns)
  }

  private lonePass(op: Placed<SqlOp>): Pass {
    const expression = new LoneExpression(op, this.statements)
    return (frame) => expression.run(frame, this.refuser(op.table, frame))
  }

  /** Rows on which the query fails take its parts one by one, which finds the step, the row and the reason. */
  private queryPass({ parts }: Query, needed: ReadonlySet<Slot>): Pass {
    const query = new FusedQuery(parts, needed, this.statements, this.host)
    const passes = parts.map((part) => this.passOf(part))
    const { signal } = this.host
    return async function* (frame) {
      const rest = yield* query.run(frame)
      if (rest) for await (const done of through(passes, rest, signal)) yield withOnly(done, needed)
    }
  }
}

async function* through(passes: readonly Pass[], frame: Frame, signal: AbortSignal, from = 0): AsyncGenerator<Frame> {
  signal.throwIfAborted()
  if (frame.length === 0) return
  if (from === passes.length) yield frame
  else for await (const next of passes[from]!(frame)) yield* through(passes, next, signal, from + 1)
}

/** Reads the last table of `chain`, each of whose tables is made row by row from the one before. */
export async function* readChain(
  chain: readonly Made[],
  columns: readonly string[],
  rowsOfBase: (columns: readonly string[]) => AsyncIterable<Batch>,
  host: ReadHost,
  duck: () => Promise<Duck>,
): AsyncGenerator<Batch> {
  const [first, last] = [slotsOf(chain[0]!.inputs[0]!), slotsOf(chain.at(-1)!)]
  const wanted = columns.map((name) => last.get(name)!)
  const { stages, columns: asked } = schedule(chain, wanted)
  const statements = new Statements(duck, host.signal)
  const runner = new Chain(host, statements)
  const passes = stages.map(({ work, needed }) => runner.passOf(work, needed))
  try {
    for await (const { length, kinds, columns: given } of rowsOfBase(asked)) {
      const frame = { length, kinds, columns: new Map(asked.map((name, i) => [first.get(name)!, given[i]!])) }
      for await (const done of through(passes, frame, host.signal))
        yield { length: done.length, columns: columnsAt(done, wanted), ...(done.kinds && { kinds: done.kinds }) }
    }
  } finally {
    await statements.close()
  }
}
