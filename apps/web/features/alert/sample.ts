import { findByName, type LogicalType, type SampleMailing, type SinkNode } from '@penstock/core'

/** Some rows of one table that reaches a sink. */
export type Sample = Pick<SampleMailing, 'table' | 'columns' | 'rows'>

const MADE_UP: Partial<Record<LogicalType['kind'], string>> = {
  boolean: 'true',
  int: '1',
  float: '1.5',
  date: '2025-01-31',
  time: '09:30:00',
  timestamp: '2025-01-31 09:30:00',
  instant: '2025-01-31 09:30:00+00',
}

/** An alert's query usually finds nothing while it is being written. */
export function withSomeRow(sample: Sample): Sample {
  if (sample.rows.length > 0) return sample
  return { ...sample, rows: [sample.columns.map(({ name, type }) => MADE_UP[type.kind] ?? `‹${name}›`)] }
}

/** With the fields that the sink maps, under the names that it gives them. */
export function asMapped(sample: Sample, { tables }: SinkNode): Sample {
  const { fields, name: table = sample.table } = tables.find(({ source }) => source === sample.table) ?? {}
  if (!fields) return { ...sample, table }
  const from = fields.map(({ source }) => (source === undefined ? undefined : findByName(sample.columns, source)))
  const places = from.map((column) => (column ? sample.columns.indexOf(column) : -1))
  return {
    table,
    columns: fields.map(({ target }, i) => ({ name: target, type: from[i]?.type ?? { kind: 'text' } })),
    rows: sample.rows.map((row) => fields.map(({ constant = null }, i) => row[places[i]!] ?? constant)),
  }
}
