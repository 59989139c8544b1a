import type { LogicalType } from '@penstock/core'
import { openEndpoint } from '@penstock/connectors'
import { scratchCassandra, type CqlValue } from '@penstock/testing'
import { byId } from '../conformance/bench.ts'
import type { Driver } from '../conformance/driver.ts'

const INSERT_NOTES = `
from cassandra.concurrent import execute_concurrent_with_args
insert = session.prepare(f'INSERT INTO "{given[0]}" (id, note) VALUES (?, ?)')
execute_concurrent_with_args(session, insert, [(int(id), note) for id, note in given[1]])`

/** From what the Python client gives. */
function canonical(value: CqlValue, type: LogicalType): string | null {
  if (Array.isArray(value)) return `[${value.join()}]`
  if (value === null || type.kind !== 'float') return value
  return String(type.bits === 32 ? Number(Number(value).toPrecision(7)) : Number(value))
}

export const cassandraDriver: Driver = {
  name: 'Cassandra',
  needs: ['cassandra', 'cassandra-client'],
  hasSql: false,
  idempotent: true,
  keyed: true,
  unordered: true,
  awkwardName: '0_Select',
  // A collection holds no NULL, a varint no fraction, and a day ends before 24:00.
  withinLimits: ({ nativeType }, texts) =>
    texts.map((text) => {
      const isRefused =
        (nativeType.includes('varint') && text?.includes('.')) ||
        (nativeType.includes('list<') && /[[,]null/.test(text ?? '')) ||
        (/\btime\b/.test(nativeType) && text?.includes('24:00:00'))
      return isRefused ? null : text
    }),
  async create() {
    const { connection, keyspace, cql, python, drop } = await scratchCassandra()
    return {
      open: (signal) => openEndpoint(connection, {}, { signal, notice: () => {} }),
      async createNotes(table, rows) {
        await cql(`CREATE TABLE "${table}" (id int PRIMARY KEY, note text)`)
        if (rows.length > 0) await python(INSERT_NOTES, [table, rows])
      },
      async rows(table, columns) {
        const types = Object.values(columns)
        const rows = await cql(`SELECT "${Object.keys(columns).join('", "')}" FROM "${table}"`)
        return byId(rows.map((row) => row.map((value, i) => canonical(value, types[i]!))))
      },
      async tables() {
        const rows = await cql(`SELECT table_name FROM system_schema.tables WHERE keyspace_name = '${keyspace}'`)
        return rows.map(([name]) => String(name))
      },
      drop,
    }
  },
}
