import { rowTexts, type ReadRequest, type TableOptions } from '@penstock/core'
import { openEndpoint } from '@penstock/connectors'
import { scratchFolder, type ScratchFolder, type Store } from '@penstock/testing'
import { onTestFinished } from 'vitest'
import { isVisible, readWithPyarrow } from '../../../connectors/test/support/pyarrow-tables.ts'
import type { Place } from '../support/run.ts'

export { pyarrowFile, python } from '../../../connectors/test/support/pyarrow-tables.ts'

type Files = Record<string, string | Uint8Array>

const lineOf = (row: readonly (string | null)[]) => row.map((value) => value ?? '∅').join('|')

/** A folder that holds these files, dropped when the running test ends. */
export async function folderWith(files: Files = {}, store: Store = 'local'): Promise<ScratchFolder> {
  const folder = await scratchFolder(store)
  onTestFinished(folder.drop)
  for (const [name, content] of Object.entries(files)) await folder.put(name, content)
  return folder
}

/** A connection to a file, a folder or a pattern within the folder. */
export function at({ connection: { connector, options } }: ScratchFolder, path: string): Place {
  return { connection: { connector, options: { ...options, path: `${options.path}/${path}` } } }
}

/** As pyarrow reads a table: each row as one line, its values joined by `|`, with `∅` for NULL. */
export async function stored(folder: ScratchFolder, table: string): Promise<string[]> {
  return (await readWithPyarrow(folder, table)).map(lineOf)
}

export async function dataFiles(folder: ScratchFolder): Promise<string[]> {
  return (await folder.list()).filter(isVisible)
}

/** The connector's source side. */
export async function reader({ connection }: Place, options: TableOptions = {}) {
  const { catalog, source, close } = await openEndpoint(
    connection,
    {},
    { signal: new AbortController().signal, notice: () => {} },
  )
  onTestFinished(close)
  const purpose = { side: 'source', optionsOf: () => options } as const
  const describe = async (name: string) => (await catalog.describeTables([name], purpose))[0]!
  return {
    source: source!,
    describe,
    tables: async () => (await catalog.listTables(purpose)).map(({ name }) => name),
    columns: async (name: string) =>
      (await describe(name)).columns.map((column) => `${column.name} ${column.nativeType}`),
    async lines(name: string, request: Partial<ReadRequest> = {}) {
      const schema = await describe(name)
      if (schema.unreadable) throw new Error(schema.unreadable.message.en)
      const columns = schema.columns.map((column) => column.name)
      const batches = await Array.fromAsync(source!.read({ relation: { schema }, columns, ...request }))
      return batches.flatMap((batch) => rowTexts(batch)).map(lineOf)
    },
  }
}
