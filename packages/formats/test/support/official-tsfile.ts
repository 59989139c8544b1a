// Apache's own TsFile library, as the independent reader and writer.
import { ensureSeriesClients as python, runPython } from '@penstock/testing'

const SCRIPT = new URL('official_tsfile.py', import.meta.url)

export interface OfficialTable {
  readonly table: string
  /** Each as `name TYPE CATEGORY`, without the time. */
  readonly columns: readonly string[]
  /** The time comes first. Times are numbers, and floats are as Python prints them. */
  readonly rows: (string | null)[][]
}

export async function readOfficially(paths: readonly string[]): Promise<OfficialTable[]> {
  const printed = await runPython(SCRIPT, { python, input: JSON.stringify({ read: paths }) })
  return JSON.parse(printed.trim().split('\n').at(-1)!)
}

export async function writeOfficially(path: string, table: OfficialTable, rowsPerFlush: number): Promise<void> {
  await runPython(SCRIPT, { python, input: JSON.stringify({ write: { path, ...table, flush_every: rowsPerFlush } }) })
}
