// A partition in a statement. With its type check on, Hive respells values (05 becomes 5) and refuses the NULL of a key
// that is no text. With it off, Hive undoes no escapes.
import type { PartitionValues } from '../file-tables/host.ts'
import { DEFAULT_PARTITION } from '../file-tables/partition-names.ts'
import type { Settings } from './session.ts'
import { literal, quote, verbatim } from './text.ts'

const CHECKED = { 'hive.typecheck.on.insert': 'true' }
const UNCHECKED = { 'hive.typecheck.on.insert': 'false' }
/** Hive refuses to add a partition with the name that it keeps for NULL, so for one statement it keeps another. */
const OTHER_NULL = { 'hive.exec.default.partition.name': '__PENSTOCK_UNUSED__' }
const CHECKED_NULL = { ...CHECKED, ...OTHER_NULL }
export const UNCHECKED_NULL = { ...UNCHECKED, ...OTHER_NULL }

export function needsEscapes(values: PartitionValues): boolean {
  return values.some((value) => value !== null && verbatim(value) === undefined)
}

export function partitionClause(keys: readonly string[], values: PartitionValues): string {
  const spell = (value: string): string => verbatim(value) ?? literal(value)
  return `PARTITION (${keys.map((key, i) => `${quote(key)}=${spell(values[i] ?? DEFAULT_PARTITION)}`).join(', ')})`
}

/** For a statement on a partition that exists, given as Hive spells it. */
export function settingsToName(spelled: PartitionValues): Settings {
  return needsEscapes(spelled) ? CHECKED : UNCHECKED
}

/** One of a few constants, so that partitions can be grouped by it. */
export function settingsToAdd(values: PartitionValues): Settings {
  if (!values.includes(null)) return CHECKED
  return needsEscapes(values) ? CHECKED_NULL : UNCHECKED_NULL
}
