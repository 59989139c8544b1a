import type { StateReader, StateStore, TableMapping, WriteMode } from '@penstock/core'
import type { Evolution, SchemaState } from '../mapping/schema-change.ts'
import { schemaOf, shortHash, type Unit } from '../plan/units.ts'
import { RouteStates } from './route-states.ts'

/** How a source table has been written to a target table so far, whatever the job, filter or cursor. */
export interface TableMemory {
  readonly schema?: SchemaState
  readonly mode?: WriteMode
  /** Set where the mapping turns instants into wall-clock times, or the reverse. */
  readonly timeZone?: string
  /** The target columns that were filled from the source, and those that joined them later, oldest first. */
  readonly loaded?: readonly string[]
  readonly late?: readonly (readonly string[])[]
  /**
   * How transforms last made each target column that they make, and the columns for which that has ever changed. One
   * that is no longer filled is remembered too, as '' if it was copied.
   */
  readonly recipes?: Readonly<Record<string, string>>
  readonly redone?: readonly string[]
  /** The constants that every row so far has had, by target column. */
  readonly constants?: Readonly<Record<string, string>>
  /** A hash of the query. `true` once it has changed, since the target may then hold rows that it no longer gives. */
  readonly query?: string | true
}

export class TableMemories<Store extends StateReader = StateStore> extends RouteStates<TableMemory, Store> {
  constructor(store: Store) {
    super(store, 'table', ({ table, targetName }) => shortHash(table.name, targetName.toLowerCase()))
  }
}

interface ConstantField {
  readonly target: string
  readonly constant: string
  readonly varies?: boolean
}

export function constantFields({ settings, partitions }: Pick<Unit, 'settings' | 'partitions'>): ConstantField[] {
  return [
    ...(settings.fields ?? []),
    ...partitions.map(({ name, value, varies }) => ({ target: name, constant: value, varies })),
  ].flatMap(({ target, constant, varies }) => (typeof constant === 'string' ? [{ target, constant, varies }] : []))
}

/** The constants that have never changed. They may be what tells this job's rows from another's. */
export function steadyConstants(unit: Unit, { constants }: TableMemory): Record<string, string> {
  const steady = constantFields(unit).filter(
    ({ target, constant, varies }) => !varies && (!constants || !unit.existing || constants[target] === constant),
  )
  return Object.fromEntries(steady.map(({ target, constant }) => [target, constant]))
}

function convertsTimes({ source, target, fields }: TableMapping): boolean {
  return fields.some((field) => {
    const from = source.columns.find(({ name }) => name === field.source)?.type.kind
    const into = target.columns.find(({ name }) => name === field.target)?.type.kind
    if (field.datePart) return from === 'instant'
    return from !== undefined && into !== 'text' && (from === 'instant') !== (into === 'instant')
  })
}

/** A step that makes a column of an instant, or an instant of another column, may go by the job's zone. */
function stepsUseZone({ stream }: Unit, { source }: TableMapping): boolean {
  const columns = [source, ...(stream?.leaves.map(schemaOf) ?? [])].flatMap((table) => table?.columns ?? [])
  return source.columns.some(({ recipe }) => recipe) && columns.some(({ type }) => type.kind === 'instant')
}

/** With this mapping counted in, whether or not a sync has yet run with it. */
export function nextRecipes(memory: TableMemory, mapping: TableMapping): Pick<TableMemory, 'recipes' | 'redone'> {
  const known = mapping.exists ? memory : {}
  const made = new Map(mapping.source.columns.map(({ name, recipe }) => [name, recipe]))
  const recipes = new Map(
    mapping.fields.flatMap(({ source, target }) => (source === undefined ? [] : [[target, made.get(source) ?? '']])),
  )
  const was = new Map([
    ...(known.loaded ?? []).map((name) => [name, ''] as const),
    ...Object.entries(known.recipes ?? {}),
  ])
  const changed = [...was].filter(([name, recipe]) => (recipes.get(name) ?? recipe) !== recipe).map(([name]) => name)
  const redone = [...new Set([...(known.redone ?? []), ...changed])]
  const present = [...new Map([...was, ...recipes])].filter(([name, recipe]) => recipe || !recipes.has(name))
  return {
    recipes: present.length > 0 ? Object.fromEntries(present) : undefined,
    redone: redone.length > 0 ? redone : undefined,
  }
}

/** The memory as this run leaves it. */
export function nextMemory(
  memory: TableMemory,
  unit: Unit,
  mapping: TableMapping,
  { state }: Evolution,
  timeZone: string,
): TableMemory {
  const known = mapping.exists ? memory : {}
  const columns = mapping.fields.flatMap((field) => (field.source === undefined ? [] : [field.target]))
  const { loaded = unit.existing?.columns.map(({ name }) => name) ?? columns, late = [] } = known
  const added = columns.filter((name) => !loaded.includes(name))
  const query = shortHash(unit.table.query)
  return {
    schema: state,
    mode: unit.into.node.mode,
    timeZone: convertsTimes(mapping) || stepsUseZone(unit, mapping) ? timeZone : undefined,
    loaded: columns,
    late: added.length > 0 ? [...late, added] : late,
    ...nextRecipes(known, mapping),
    constants: steadyConstants(unit, known),
    query: (known.query ?? query) === query ? query : true,
  }
}
