import { openEndpoint } from '@penstock/connectors'
import { typeText, type TableOptions } from '@penstock/core'
import { NOTES } from '../conformance/bench.ts'
import type { ReadOnlySubject, SourceDriver } from '../conformance/driver.ts'

export const generatorDriver: SourceDriver = {
  name: 'Generator',
  needs: [],
  serverless: true,
  async create() {
    const tables = new Map<string, TableOptions>()
    const subject: ReadOnlySubject = {
      open: (signal) => openEndpoint({ connector: 'generator', options: {} }, {}, { signal, notice: () => {} }),
      async createTable(table, types, rows) {
        const columns = Object.entries(types).map(([name, type], i) => ({ name, type: typeText(type), key: i === 0 }))
        tables.set(table, { columns, rows })
      },
      createNotes: (table, rows) => subject.createTable(table, NOTES, rows),
      optionsOf: (table) => tables.get(table) ?? {},
      drop: async () => {},
    }
    return subject
  },
}
