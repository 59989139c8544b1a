// Turns a chain of row-wise tables into stages: what is not needed goes, and neighbours in SQL become one query.
import { planOf, slotsOf, type Made } from '../made.ts'
import {
  decidesRows,
  inputsOf,
  outputsOf,
  type CodeOp,
  type KeepOp,
  type Op,
  type PickOp,
  type Slot,
  type SqlOp,
} from './ops.ts'

/** An operation with the table that it helps to make. */
export type Placed<Kind extends Op = Op> = Kind & { readonly table: Made }

/** The point at which rows leave a table's port. */
export interface Count {
  readonly kind: 'count'
  readonly table: Made
}

export type Fusable = Placed<SqlOp> | Placed<KeepOp> | Count

export interface Query {
  readonly kind: 'query'
  readonly parts: readonly Fusable[]
}

export interface Stage {
  readonly work: Query | Placed<CodeOp> | Placed<PickOp> | Placed<KeepOp> | Count
  /** What later stages and the reader need. */
  readonly needed: ReadonlySet<Slot>
}

/** Each may nest the query one level deeper, which DuckDB limits. */
const MOST_FUSED = 100

function neededParts(chain: readonly Made[], wanted: readonly Slot[]): (Placed | Count)[] {
  const all = chain.flatMap((table) => [
    ...planOf(table)!.ops.map((op): Placed => ({ ...op, table })),
    { kind: 'count', table } as const,
  ])
  const needed = new Set(wanted)
  const kept = all.reverse().filter((part) => {
    if (part.kind === 'count') return true
    if (!decidesRows(part) && !outputsOf(part).some((slot) => needed.has(slot))) return false
    for (const slot of inputsOf(part)) needed.add(slot)
    return true
  })
  return kept.reverse()
}

/** Not where an operand must first be prepared from a column that the query itself makes. */
function canJoin(parts: readonly Fusable[], part: Fusable): boolean {
  if (part.kind !== 'sql') return true
  const made = new Set(parts.flatMap((other) => (other.kind === 'sql' ? [other.output] : [])))
  const waits = part.operands.some(({ inputs, prepare }) =>
    inputs.some((slot) => made.has(slot) && (prepare || !slot.staysInSql)),
  )
  return !waits && made.size < MOST_FUSED
}

function fused(parts: readonly (Placed | Count)[]): Stage['work'][] {
  const works: Stage['work'][] = []
  let open: Fusable[] | undefined
  for (const part of parts) {
    if (part.kind !== 'code' && part.kind !== 'pick' && open && canJoin(open, part)) open.push(part)
    else if (part.kind === 'sql') {
      open = [part]
      works.push({ kind: 'query', parts: open })
    } else {
      open = undefined
      works.push(part)
    }
  }
  return works
}

/** `chain` runs from the table after the base to the one that is read. `columns` are to be read from the base. */
export function schedule(chain: readonly Made[], wanted: readonly Slot[]): { stages: Stage[]; columns: string[] } {
  const needed = new Set(wanted)
  const stages = fused(neededParts(chain, wanted))
    .reverse()
    .map((work): Stage => {
      const stage = { work, needed: new Set(needed) }
      for (const part of work.kind === 'query' ? work.parts.toReversed() : [work]) {
        if (part.kind === 'count') continue
        for (const slot of outputsOf(part)) needed.delete(slot)
        for (const slot of inputsOf(part)) needed.add(slot)
      }
      return stage
    })
  const base = slotsOf(chain[0]!.inputs[0]!)
  // A copy has its original's slot, which is read once.
  const columns = [...base].filter(([, slot]) => needed.delete(slot)).map(([name]) => name)
  return { stages: stages.reverse(), columns: columns.length > 0 ? columns : [...base.keys()].slice(0, 1) }
}
