import type { LogicalType } from '@penstock/core'
import { openEndpoint } from '@penstock/connectors'
import { scratchIotdb, type SeriesRows } from '@penstock/testing'
import { byId } from '../conformance/bench.ts'
import type { Driver } from '../conformance/driver.ts'

const BEYOND_LIMITS = /BC|^0|^\d{5}/
const QUOTES = { tree: '`', table: '"' }

/** From what the Python client gives. */
function canonical(value: NonNullable<SeriesRows[0][0]>, type: LogicalType): string {
  if (type.kind === 'binary') return `\\x${value}`
  if (type.kind === 'date') return String(value).replace(/(\d\d)(\d\d)$/, '-$1-$2')
  if (type.kind === 'float' && type.bits === 32) return String(Number(Number(value).toPrecision(7)))
  if (type.kind !== 'instant') return String(value)
  const [seconds, nanos] = [BigInt(value) / 10n ** 9n, BigInt(value) % 10n ** 9n]
  const fraction = `.${String(nanos).padStart(9, '0')}`.replace(/\.?0*$/, '')
  return `${new Date(Number(seconds) * 1_000).toISOString().slice(0, 19).replace('T', ' ')}${fraction}+00`
}

/** A table is a device in the tree model. The server keeps nanoseconds, so that the samples' instants stay instants. */
export function iotdbDriver(model: 'tree' | 'table'): Driver {
  const mark = QUOTES[model]
  const quote = (name: string): string => mark + name.replaceAll(mark, mark + mark) + mark
  return {
    name: `IoTDB ${model} model`,
    needs: ['iotdb-ns', 'series-clients'],
    hasSql: false,
    idempotent: true,
    reservedNames: model === 'tree' ? ['time', 'timestamp'] : ['time'],
    unordered: model === 'tree',
    awkwardName: `0r'd"er \`%_\\ 数?`,
    samples: {
      date: ['1000-01-01', '9999-12-31'],
      timestamp: ['2024-01-01 00:00:00.000001+00', '2024-03-10 02:30:00.000001+00'],
    },
    withinLimits: ({ type, limits }, texts) =>
      texts.map((text) => {
        const isBeyond =
          type.kind === 'date' ? BEYOND_LIMITS.test(text ?? '') : !/^(1[7-9]|2[01])\d\d-.*\+00$/.test(text ?? '')
        return limits?.range && isBeyond ? null : text
      }),
    async create() {
      const scratch = await scratchIotdb('iotdb-ns')
      const { connection, sql } = scratch[model]
      // A table's name is the check's own, so in the table model the checks take turns in one database.
      const database = model === 'tree' ? scratch.tree.path : 'conformance'
      const path = (table: string): string => `${database}.${quote(table)}`
      const tables = async (): Promise<string[]> => {
        const rows = await sql(model === 'tree' ? `show child nodes ${database}` : `show tables from ${database}`)
        return rows.map(([name]) => String(name)).sort()
      }
      const dropTables = async (): Promise<unknown> =>
        sql(...(await tables()).map((table) => `drop table ${path(table)}`))
      if (model === 'table') await sql(`create database if not exists ${database}`).then(dropTables)
      return {
        open: (signal) => openEndpoint(connection, { database }, { signal, notice: () => {} }),
        async createNotes(table, rows) {
          const values = rows.map(([id, note], i) => `(${i}, ${id}, ${note === null ? 'null' : `'${note}'`})`)
          await sql(
            `create ${model === 'tree' ? 'aligned timeseries' : 'table'} ${path(table)} (id INT32, note STRING)`,
            ...(rows.length > 0 ? [`insert into ${path(table)} (time, id, note) values ${values.join(', ')}`] : []),
          )
        },
        async rows(table, columns) {
          const types = Object.values(columns)
          const rows = await sql(`select ${Object.keys(columns).map(quote).join(', ')} from ${path(table)}`)
          return byId(
            rows.map((row) =>
              row.slice(-types.length).map((value, i) => (value === null ? null : canonical(value, types[i]!))),
            ),
          )
        },
        tables,
        drop: async () => void (await (model === 'tree' ? scratch.drop() : dropTables())),
      }
    },
  }
}
