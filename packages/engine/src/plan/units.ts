import { hash } from 'node:crypto'
import {
  PenstockError,
  tableOptions,
  type Intake,
  type Partition,
  type Relation,
  type SinkTable,
  type TableOptions,
  type TableSchema,
} from '@penstock/core'
import type { SinkEnd } from './endpoints.ts'
import { readable, type SourcePart } from './sources.ts'

/** One source table's, or one shard's, work on one target table. It commits once. */
export interface Unit extends SourcePart {
  /** The same in every run while the unit reads the same rows into the same table. */
  readonly key: string
  readonly into: SinkEnd
  readonly settings: Omit<SinkTable, 'source'>
  readonly cursor: string | undefined
  readonly partitions: readonly Partition[]
  /** The sink's, for this table. */
  readonly options: TableOptions
  readonly intake?: Intake
  readonly targetName: string
  /** The target, if it exists and is to be kept. */
  readonly existing: TableSchema | undefined
  /** The target exists and is to be recreated. */
  readonly replaces: boolean
  /** The target as it is now, if the run empties it first. */
  readonly cleared?: TableSchema
  /** Constants that tell its rows from those of other jobs, by target column. */
  readonly tags?: Readonly<Record<string, string>>
  /** Target columns whose source column is gone. */
  readonly nulled?: readonly string[]
  /** For a shard, the first shard of the same table. */
  readonly sibling?: TableSchema
}

export function shortHash(...parts: readonly unknown[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 16)
}

export function schemaOf({ source }: SourcePart): TableSchema | undefined {
  return 'columns' in source ? source : undefined
}

/** What else says which rows a table has, for the keys of what is remembered of it: its own options, and transforms. */
export function pathOf(given: SourcePart): unknown[] {
  const { from, table, stream } = given
  const { path } = tableOptions(from.node.options, table.options)
  const selections = (stream?.leaves ?? [given]).map((leaf) => schemaOf(leaf)?.selection)
  return [path, ...selections, stream?.rowRecipe].filter((part) => part !== undefined)
}

export function targetOf(
  into: SinkEnd,
  found: TableSchema | undefined,
): Pick<Unit, 'existing' | 'replaces' | 'cleared'> {
  const replaces = into.node.create === 'recreate' && found?.kind === 'table' && !found.unwritable
  const cleared = replaces || into.node.mode === 'overwrite' ? found : undefined
  return { existing: replaces ? undefined : found, replaces, cleared }
}

export function targetPlace({ into, targetName }: Unit): string {
  return JSON.stringify([into.address, targetName])
}

export async function describeTargetAgain(unit: Unit): Promise<Unit> {
  const [target] = await unit.into.catalog.describeTables([unit.targetName], {
    side: 'sink',
    optionsOf: () => unit.options,
  })
  return { ...unit, ...targetOf(unit.into, target) }
}

/** The unit with both its tables described afresh. A source that feeds others too stays as they know it. */
export async function describeAgain(given: Unit): Promise<Unit> {
  const unit = await describeTargetAgain(given)
  const schema = unit.table.query || unit.stream ? undefined : schemaOf(unit)
  const optionsOf = (): TableOptions => tableOptions(unit.from.node.options, unit.table.options)
  const [source] = schema ? await unit.from.catalog.describeTables([schema.name], { side: 'source', optionsOf }) : []
  return { ...unit, source: readable(source) ?? unit.source }
}

export function relationOf({ source, table }: SourcePart): Relation {
  if (!('columns' in source)) throw PenstockError.from(source)
  return { schema: source, query: table.query, filter: table.filter }
}

export function isIncremental({ cursor, from }: Unit): boolean {
  return cursor !== undefined || from.node.onlyNewFiles === true
}
