import { PenstockError } from '@penstock/core'
import type { Derived, Table } from '@penstock/transforms'
import { plainNameOf, type SourcePart } from '../plan/sources.ts'

/** A table as its source gives it. */
export interface Leaf extends Table {
  readonly part: SourcePart
}

export interface Made {
  readonly table: Leaf | Derived
  /** The cursor, as the column is called here. */
  readonly cursor?: string
  /** A hash of the steps that decide which rows get here. Left out while every source row does. */
  readonly rowRecipe?: string
}

/** One table, or one shard of a table, at a port. Routing is by name alone, so it is made only when asked for. */
export interface Flow {
  readonly name: string
  /** What a target is named after. */
  readonly plainName: string
  /** What it was called before steps renamed it. */
  readonly formerNames?: readonly string[]
  readonly shard?: SourcePart['shard']
  /** The source table that first inputs lead back to. What is remembered of the flow is kept under it. */
  readonly origin: SourcePart
  readonly make: () => Promise<Made>
}

export function isLeaf(table: Table): table is Leaf {
  return 'part' in table
}

export function inputTables(table: Table): readonly Table[] {
  return isLeaf(table) ? [] : (table as Derived).inputs
}

/** The id of the node that makes it. */
export function makerOf(table: Table): string {
  return isLeaf(table) ? table.part.from.node.id : (table as Derived).node
}

/** These tables and all that they are made from, each once. */
export function tablesBehind(tables: readonly Table[]): Set<Table> {
  const found = new Set(tables)
  for (const table of found) for (const input of inputTables(table)) found.add(input)
  return found
}

export function renamed(flow: Flow, name: string): Flow {
  return { ...flow, name, plainName: name, formerNames: [...(flow.formerNames ?? []), flow.name] }
}

export function once<Value>(work: () => Promise<Value>): () => Promise<Value> {
  let result: Promise<Value> | undefined
  return () => (result ??= work())
}

export function isIncrementalPart({ table, from: { node } }: SourcePart): boolean {
  return (table.cursor ?? node.cursor) !== undefined || node.onlyNewFiles === true
}

export function flowOf(part: SourcePart): Flow {
  const { name, shard, source, table, from } = part
  return {
    name,
    plainName: plainNameOf(part),
    shard,
    origin: part,
    make: once(async () => {
      if (!('columns' in source)) throw PenstockError.from({ ...source, at: { node: from.node.id } })
      return { table: { schema: source, part }, cursor: table.cursor ?? from.node.cursor }
    }),
  }
}
