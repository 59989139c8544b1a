// Hive moves some Parquet timestamps into its own time zone as it reads them: those marked as UTC, and the INT96 that
// Spark and Hive 2 write, which name no zone.
import { hasCode, type TableSchema } from '@penstock/core'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import { commitTagOf } from '../file-tables/file-names.ts'
import type { DataFile } from '../file-tables/host.ts'
import type { Readers } from '../file-tables/readers.ts'
import { storedColumns } from '../file-tables/table-file.ts'
import { leavesOf } from './columns.ts'
import type { HiveServer } from './server.ts'

const SHOW_ZONE = "SELECT cast(cast('2000-01-01 00:00:00 UTC' AS timestamp with local time zone) AS string)"

export class ForeignTimes {
  private readonly server: HiveServer
  private readonly readers: Readers
  private readonly harmless = new Set<string>()
  private isInUtc: boolean | undefined

  constructor(server: HiveServer, readers: Readers) {
    this.server = server
    this.readers = readers
  }

  /** Whether Hive may show other times than these files hold. */
  async areIn(table: TableSchema, files: readonly DataFile[]): Promise<boolean> {
    const columns = storedColumns(table)
    if (!columns.some(({ type }) => leavesOf(type).some(({ kind }) => kind === 'timestamp'))) return false
    let found = false
    await mapConcurrently(files, async (file) => {
      const key = `${file.store} ${file.path} ${file.version}`
      if (found || this.isInUtc || file.format !== 'parquet' || commitTagOf(file.path) || this.harmless.has(key)) return
      // The reader's only note is of INT96 with no zone.
      const { notes, columns: own } = await this.readers.open(file, columns)
      if (notes.length > 0 || own.some(({ type }) => leavesOf(type).some(({ kind }) => kind === 'instant')))
        found = true
      else this.harmless.add(key)
    })
    return found && !(this.isInUtc ??= await this.askZone())
  }

  /** Hive 2 cannot say. */
  private async askZone(): Promise<boolean> {
    const rows = await this.server
      .query(SHOW_ZONE)
      .catch((error: unknown) => (hasCode(error, 'query') ? [] : Promise.reject(error)))
    return /[ /](?:UTC|GMT|Z)$/.test(rows[0]?.[0] ?? '')
  }
}
