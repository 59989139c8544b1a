import { openEndpoint } from '@penstock/connectors'
import { scratchFolder, type Store } from '@penstock/testing'
import type { Driver } from '../conformance/driver.ts'
import { isVisible, pyarrowFile, readWithPyarrow } from '../support/pyarrow-tables.ts'

const NOTES = `pa.table({
    "id": pa.array([int(row[0]) for row in given], pa.int32()),
    "note": pa.array([row[1] for row in given], pa.string())})`

export function filesDriver(store: Store, format = 'parquet'): Driver {
  return {
    name: `${store} ${format} files`,
    needs: store === 'local' ? ['pyarrow'] : ['pyarrow', store],
    hasSql: false,
    filesOnly: true,
    // SeaweedFS takes a backslash for a slash. The engine gives no target such a name.
    awkwardName: store === 's3' ? `Or'd"er \`%_+ 数?` : undefined,
    options: format === 'parquet' ? undefined : { format },
    async create() {
      const folder = await scratchFolder(store)
      return {
        open: (signal) => openEndpoint(folder.connection, {}, { signal, notice: () => {} }),
        async createNotes(table, rows) {
          await folder.put(
            `${table}/notes.${format}`,
            await pyarrowFile(NOTES, { format, given: rows, rowsPerGroup: rows.length > 100 ? 1_000 : 3 }),
          )
        },
        rows: (table) => readWithPyarrow(folder, table),
        async tables() {
          const names = (await folder.list()).filter((name) => !name.endsWith('/.penstock-table.json'))
          return [...new Set(names.map((name) => (isVisible(name) ? name.split('/')[0]! : name)))].sort()
        },
        drop: folder.drop,
      }
    },
  }
}
