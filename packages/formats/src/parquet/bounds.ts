// What a row group's statistics can be trusted to say.
import { isUtf8 } from 'node:buffer'
import { comparer, isNested, textsOf, type Column } from '@penstock/core'
import { Damage } from '../columnar/damage.ts'
import type { Bounds } from '../format.ts'
import { isInterval } from './leaf-type.ts'
import { CREATED_BY, KEYS, keyValue, type Footer, type Statistics } from './metadata.ts'
import type { Field, Leaf } from './schema.ts'
import { converterFor } from './writer-clock.ts'

/** Those of the INT96 columns of one row group. */
export type OwnBounds = [column: string, least: string, greatest: string][]

/** Other programs copy the footer's keys into files with other rows, so only our own file's count. */
export function readOwnBounds(footer: Footer): readonly OwnBounds[] {
  const isTriple = (entry: unknown): boolean =>
    Array.isArray(entry) && entry.length === 3 && entry.every((text) => typeof text === 'string')
  try {
    const groups = JSON.parse(keyValue(footer, KEYS.bounds) ?? '[]') as OwnBounds[]
    const isOurs = footer.createdBy === CREATED_BY && groups.length === footer.groups.length
    return isOurs && groups.every((group) => group.every(isTriple)) ? groups : []
  } catch {
    return []
  }
}

function storedEnds(leaf: Leaf, footer: Footer, statistics: Statistics): (Uint8Array | undefined)[] {
  const { element, type, place } = leaf
  if (element.physical === 'INT96' || isInterval(element) || element.annotation?.null) return []
  if (footer.orders?.[place]?.byType && (statistics.least ?? statistics.greatest))
    return [statistics.least, statistics.greatest]
  // The older fields compare everything as signed, bytes too. A NaN could also spoil them.
  const isSigned = ['BOOLEAN', 'INT32', 'INT64'].includes(element.physical!) && !(type.kind === 'int' && type.unsigned)
  return isSigned ? [statistics.signedLeast, statistics.signedGreatest] : []
}

function valueOf(leaf: Leaf, footer: Footer, data: Uint8Array | undefined): Column | undefined {
  const { type, width } = leaf
  const size = type.kind === 'boolean' ? 1 : width
  // A shortened bound is still a bound, unless it ends within a character or is no longer of its type.
  if (!data || (size > 0 && data.length !== size) || (type.kind === 'text' && !isUtf8(data))) return undefined
  try {
    return converterFor(
      leaf,
      footer,
    )({ length: 1, data, offsets: size > 0 ? undefined : Int32Array.of(0, data.length) })
  } catch (error) {
    if (error instanceof Damage) return undefined
    throw error
  }
}

function rangeOf(leaf: Leaf, footer: Footer, statistics: Statistics): Bounds {
  const { kind } = leaf.type
  if (kind === 'json') return {}
  const ends = storedEnds(leaf, footer, statistics).map((data) => valueOf(leaf, footer, data))
  if (ends[0] && ends[1] && comparer(ends[0], ends[1])(0, 0) > 0) return {}
  const [least, greatest] = ends.map((end) => (end && textsOf(end)[0]) ?? undefined)
  if (kind !== 'float') return { least, greatest }
  // Writers leave NaN out of the bounds, and Penstock orders it above every number.
  return least === 'NaN' || greatest === 'NaN' ? {} : { least }
}

export function boundsOf({ column, node }: Field, footer: Footer, group: number, own: OwnBounds = []): Bounds {
  if (isNested(node.type)) return {}
  const leaf = node.leaves[0]!
  const { columns, rows } = footer.groups[group]!
  const statistics = columns[leaf.place]!.chunk?.statistics ?? {}
  const counted = column.nullable ? (statistics.nulls ?? -1) : 0
  const nulls = counted >= 0 && counted <= rows ? counted : undefined
  const [, least, greatest] = own.find(([name]) => name === column.name) ?? []
  if (least !== undefined) return { least, greatest, nulls }
  return nulls === rows ? { nulls } : { ...rangeOf(leaf, footer, statistics), nulls }
}
