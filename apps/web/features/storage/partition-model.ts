import { findByName, isDatePattern, type Partition } from '@penstock/core'

export type PartitionKind = 'mapped' | 'column' | 'datePart' | 'value'

/** A partition while it is edited. It keeps what was typed for the other kinds. */
export interface PartitionLine {
  readonly kind: PartitionKind
  /** Left empty, it follows from the rest. */
  readonly name: string
  readonly source: string
  readonly datePart: string
  readonly value: string
}

export const NEW_LINE: PartitionLine = { kind: 'column', name: '', source: '', datePart: 'yyyy-MM-dd', value: '' }

function lineOf({ name, source, datePart, value }: Partition, alone: PartitionKind): PartitionLine {
  const kind = value !== undefined ? 'value' : datePart ? 'datePart' : source ? 'column' : alone
  return {
    kind,
    name,
    source: source ?? (value ? '' : name),
    datePart: datePart ?? NEW_LINE.datePart,
    value: value ?? '',
  }
}

/** With `keys`, those of a table that exists: one line for each, whatever the settings list. */
export function partitionLines(partitions: readonly Partition[], keys?: readonly string[]): PartitionLine[] {
  if (!keys) return partitions.map((partition) => lineOf(partition, 'column'))
  return keys.map((name) => {
    const given = findByName(partitions, name)
    return given ? { ...lineOf(given, 'mapped'), name } : { ...NEW_LINE, kind: 'mapped', name }
  })
}

export function nameOf({ kind, name, source }: PartitionLine): string {
  return name.trim() || (kind === 'column' ? source : 'dt')
}

export function isComplete({ kind, source, datePart, value }: PartitionLine): boolean {
  if (kind === 'value') return value !== ''
  return kind === 'mapped' || (source !== '' && (kind === 'column' || isDatePattern(datePart)))
}

export function partitionOf(line: PartitionLine): Partition {
  const { kind, source, datePart, value } = line
  const name = nameOf(line)
  if (kind === 'value') return { name, value }
  if (kind === 'datePart') return { name, source, datePart }
  return kind === 'mapped' || name === source ? { name } : { name, source }
}
