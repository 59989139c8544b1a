import type { ColumnSchema, Range, ReadRequest, TableMapping } from '@penstock/core'
import { mayRepeatKeys } from '../mapping/keys.ts'
import { ownRanges } from '../plan/own-rows.ts'
import type { Unit } from '../plan/units.ts'
import type { RowMatch } from './hasher.ts'

/** Has a task write only the rows that the target lacks. Plain JSON. */
export interface Comparison {
  /** The fields that are compared, by their place in the task. */
  readonly fields: readonly number[]
  /** Reads those fields' columns. Left out when the table does not exist. */
  readonly target?: ReadRequest
  readonly match: RowMatch
  /** Source rows count only if their cursor, as the target stores it, is NULL or within this. */
  readonly edges?: { readonly field: number; readonly from?: string; readonly through?: string }
}

export interface ComparisonOptions {
  /** The target's rows, by its cursor; all of them when left out. */
  readonly window?: Range
  /** Narrows the target's rows further, where the source's are narrowed alike. */
  readonly within?: readonly Range[]
  readonly late?: readonly (readonly string[])[]
  /** Target columns whose earlier rows were made by other transforms. Append must still recognise those rows. */
  readonly redone?: readonly string[]
  /** Leave out columns that cannot be trusted to read back as they were written. */
  readonly forgiving?: boolean
}

function readsBackAsWritten(source: ColumnSchema | undefined, target: ColumnSchema | undefined): boolean {
  return !target?.limits?.respells || source?.nativeType === target.nativeType || source?.type.kind === 'duration'
}

export function comparisonOf(
  unit: Unit,
  mapping: TableMapping,
  { window, within = [], late = [], redone = [], forgiving }: ComparisonOptions,
): Comparison {
  const { source, target, keys, cursorField } = mapping
  const { mode } = unit.into.node
  const own = ownRanges(unit)
  // Any other constant may change from run to run, and says nothing about the source's row.
  const compared = mapping.fields.filter((field) => {
    if (field.source === undefined) return own.some(({ column }) => column === field.target)
    const [from, into] = [
      source.columns.find(({ name }) => name === field.source),
      target.columns.find(({ name }) => name === field.target),
    ]
    // Without its key, upsert would take a key's older rows for new ones.
    const isKey = mode === 'upsert' && keys.includes(field.target) && from?.varies === 'by-input'
    if ((from?.varies && !isKey) || (mode === 'append' && redone.includes(field.target))) return false
    // Rows may disagree on what the target keeps once for their device.
    if (into?.perDevice && (forgiving || !from?.perDevice)) return false
    return !forgiving || readsBackAsWritten(from, into)
  })
  const columns = compared.map((field) => field.target)
  const places = (names: readonly string[]): number[] =>
    names.map((name) => columns.indexOf(name)).filter((place) => place >= 0)
  const keepsLatest = mode === 'upsert' && mayRepeatKeys(mapping)
  return {
    fields: compared.map((field) => mapping.fields.indexOf(field)),
    target: mapping.exists
      ? { relation: { schema: target }, columns, where: [...own, ...within, ...(window ? [window] : [])] }
      : undefined,
    match: {
      keys: places(keys).length === keys.length || !unit.stream?.isDerived ? places(keys) : [],
      late: late.map(places).filter((added) => added.length > 0),
      latest: keepsLatest ? { by: places(cursorField ? [cursorField] : [])[0] } : undefined,
    },
    edges: window && {
      field: mapping.fields.findIndex((field) => field.target === window.column),
      from: window.from,
      through: window.through,
    },
  }
}
