// Streams batches through the stages of a chain.
import { rowsWhere, type Batch, type Localized } from '@penstock/core'
import type { Duck } from '@penstock/duckdb'
import type { ReadHost } from '../contract.ts'
import { slotsOf, type Made } from '../made.ts'
import {
  columnsAt,
  frameBytes,
  rowsWhereTrue,
  sliceFrame,
  takeFrame,
  withColumns,
  withOnly,
  type Frame,
} from './frame.ts'
import { FusedQuery } from './fused-query.ts'
import { gathered, readingAhead } from './gather.ts'
import { LoneExpression } from './lone-expression.ts'
import type { CodeOp, PickOp, Refuse, Slot, SqlOp } from './ops.ts'
import { schedule, type Fusable, type Placed, type Query, type Stage } from './schedule.ts'
import { Statements } from './statements.ts'
import { textAt } from './values.ts'

type Frames = AsyncIterable<Frame> | Iterable<Frame>
type Pass = (frame: Frame) => Frames

/** For the rows of a group that was joined into one frame. */
const PIECE_BYTES = 1 << 20

function* inPieces(frame: Frame): Generator<Frame> {
  const rows = Math.ceil(frame.length / Math.ceil((frameBytes(frame) + 1) / PIECE_BYTES))
  for (let start = 0; start < frame.length; start += rows)
    yield sliceFrame(frame, start, Math.min(start + rows, frame.length))
}

class Chain {
  /** No more rows are wanted of the input. */
  isEnding = false
  private readonly host: ReadHost
  private readonly statements: Statements

  constructor(host: ReadHost, statements: Statements) {
    this.host = host
    this.statements = statements
  }

  stage({ work, needed }: Stage, frames: AsyncIterable<Frame>): AsyncIterable<Frame> {
    return work.kind === 'query' ? this.query(work, needed, frames) : this.through(this.passOf(work, needed), frames)
  }

  /** Gives no empty frame. */
  private async *through(pass: Pass, frames: Frames): AsyncGenerator<Frame> {
    for await (const frame of frames) {
      for await (const next of pass(frame)) {
        this.host.signal.throwIfAborted()
        if (next.length > 0) yield next
      }
    }
  }

  /** Rows on which the query fails take its parts one by one, which finds the step, the row and the reason. */
  private async *query(
    { parts }: Query,
    needed: ReadonlySet<Slot>,
    frames: AsyncIterable<Frame>,
  ): AsyncGenerator<Frame> {
    const query = new FusedQuery(parts, needed, this.statements, this.host)
    const passes = [...parts.map((part) => this.passOf(part)), (frame: Frame) => inPieces(withOnly(frame, needed))]
    for await (const group of readingAhead(gathered(frames), () => (this.isEnding = true))) {
      const rest = yield* query.run(group)
      if (rest) yield* passes.reduce<Frames>((before, pass) => this.through(pass, before), [rest])
    }
  }

  private passOf(work: Exclude<Stage['work'], Query> | Fusable, needed?: ReadonlySet<Slot>): Pass {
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
  async function* given(): AsyncGenerator<Frame> {
    for await (const { length, kinds, columns: own } of rowsOfBase(asked)) {
      if (runner.isEnding) return
      if (length > 0) yield { length, kinds, columns: new Map(asked.map((name, i) => [first.get(name)!, own[i]!])) }
    }
  }
  try {
    for await (const done of stages.reduce<AsyncIterable<Frame>>(
      (frames, stage) => runner.stage(stage, frames),
      given(),
    )) {
      host.signal.throwIfAborted()
      yield { length: done.length, columns: columnsAt(done, wanted), ...(done.kinds && { kinds: done.kinds }) }
    }
  } finally {
    await statements.close()
  }
}
