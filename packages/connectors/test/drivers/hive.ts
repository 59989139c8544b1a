import type { LogicalType } from '@penstock/core'
import { openEndpoint } from '@penstock/connectors'
import { scratchHive } from '@penstock/testing'
import { byId } from '../conformance/bench.ts'
import type { Driver } from '../conformance/driver.ts'

const BEYOND_LIMITS = /BC|\d{5}-\d\d-\d\d|1969-12-31 23:59:59\.|1582-10-/

/** From what Hive's JDBC driver shows. */
function canonical(shown: string, { kind }: LogicalType): string {
  if (kind === 'binary') return `\\x${shown}`
  return kind === 'float' ? String(Number(shown)) : shown
}

export const hiveDriver: Driver = {
  name: 'Hive',
  needs: ['hive'],
  hasSql: false,
  filesOnly: true,
  awkwardName: '2nd_order',
  samples: { timestamp: ['1969-12-31 23:59:58.999999', '2024-03-10 02:30:00.000001'] },
  withinLimits: ({ limits }, texts) =>
    texts.map((text) => (limits?.range && BEYOND_LIMITS.test(text ?? '') ? null : text)),
  async create() {
    const { connection, sql, folder, drop } = await scratchHive()
    return {
      open: (signal) => openEndpoint(connection, {}, { signal, notice: () => {} }),
      async createNotes(table, rows) {
        await sql(`create table \`${table}\` (id int, note string)`)
        await folder.put(`${table}/000000_0`, rows.map(([id, note]) => `${id}\x01${note ?? '\\N'}\n`).join(''))
      },
      async rows(table, columns) {
        const types = Object.values(columns)
        const rows = await sql(`select \`${Object.keys(columns).join('`, `')}\` from \`${table}\``)
        return byId(rows.map((row) => row.map((shown, i) => (shown === null ? null : canonical(shown, types[i]!)))))
      },
      async tables() {
        const names = (await sql('show tables')).map(([name]) => name!)
        const isOwn = (file: string): boolean => names.includes(file.split('/')[0]!) && !/\/[._]/.test(file)
        return [...names, ...(await folder.list()).filter((file) => !isOwn(file))].sort()
      },
      drop,
    }
  },
}
