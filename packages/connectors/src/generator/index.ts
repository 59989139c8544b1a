// Rows from nowhere. A table is wholly its options, so every worker makes the same rows.
import { setImmediate as turn } from 'node:timers/promises'
import { nameTag, parseOrThrow, PenstockError, say, toProblem } from '@penstock/core'
import type { Catalog, OpenEndpoint, Relation, Source, TableOptions, TableSchema } from '@penstock/core'
import { ownClock, readByScanning } from '../file-tables/scanning.ts'
import { stoppedError } from '../sql/pool.ts'
import { fault } from './literals.ts'
import { generatorTableOptions } from './manifest.ts'
import { SAMPLES } from './samples.ts'
import { GeneratedTable, type Definition } from './table.ts'

/** Rows by number. The version keeps a resumed run from adding to the rows of another definition. */
interface Piece {
  readonly from: number
  readonly below: number
  readonly version: string
}

function describe(name: string, options: TableOptions): TableSchema {
  const bare = { name, kind: 'table', connector: 'generator', uniqueKeys: [], foreignKeys: [], indexed: [] } as const
  try {
    const details = parseOrThrow(generatorTableOptions, { ...options, columns: options.columns ?? SAMPLES.get(name) })
    if (!details.columns) {
      const samples = [...SAMPLES.keys()].join(', ')
      throw fault(`The table "${name}" has no columns.`, `表“${name}”没有字段。`, [
        `Define them in its options, or choose one of ${samples}.`,
        `请在其选项中定义字段，或选择 ${samples} 之一。`,
      ])
    }
    const { columns, primaryKey, rowCount } = new GeneratedTable(name, details as Definition)
    return { ...bare, columns, primaryKey, estimatedRows: rowCount, selection: details.seed?.toString(), details }
  } catch (error) {
    return { ...bare, columns: [], primaryKey: [], unreadable: toProblem(error) }
  }
}

const catalog: Catalog = {
  probe: async () => ({ server: 'Generator', user: '', encrypted: false, verified: false, milliseconds: 0 }),
  listNamespaces: async () => [],
  listTables: async (purpose) =>
    [...SAMPLES.keys()].map((name) => ({
      name,
      kind: 'table',
      estimatedRows: describe(name, purpose?.optionsOf('') ?? {}).estimatedRows,
    })),
  describeTables: async (names, purpose) => names.map((name) => describe(name, purpose?.optionsOf(name) ?? {})),
  async describeQuery() {
    throw new PenstockError('invalid', say('Generator cannot run queries.', 'Generator 不支持自定义查询。'))
  },
}

function tableOf({ schema }: Relation): GeneratedTable {
  if (schema.unreadable) throw PenstockError.from(schema.unreadable)
  return new GeneratedTable(schema.name, schema.details as Definition)
}

function sourceOf(signal: AbortSignal): Source {
  return {
    estimateRows: async ({ schema }) => schema.estimatedRows,
    async open(relation, request) {
      const { rowCount, kinds } = tableOf(relation)
      // Changes must arrive in order.
      const count = kinds ? 1 : Math.max(1, Math.min(request.count, rowCount))
      const version = nameTag(JSON.stringify(relation.schema.details))
      const edge = (split: number): number => Math.floor((rowCount * split) / count)
      const splits = Array.from({ length: count }, (_, i) => ({
        pieces: [{ from: edge(i), below: edge(i + 1), version } satisfies Piece],
      }))
      return { splits, stable: true, close: async () => {} }
    },
    read: (request) =>
      readByScanning(request, async function* (columns) {
        const table = tableOf(request.relation)
        const { from = 0, below = table.rowCount } = (request.split?.pieces?.[0] ?? {}) as Partial<Piece>
        const names = columns.map(({ name }) => name)
        for (const batch of table.batches(names, from, below)) {
          // Nothing else here waits, so a stop would never be heard.
          await turn()
          if (signal.aborted) throw stoppedError()
          yield batch
        }
      }),
    now: ownClock,
  }
}

export const openEndpoint: OpenEndpoint = (_options, _namespace, { signal }) => ({
  address: 'generator',
  label: 'generator',
  catalog,
  source: sourceOf(signal),
  close: async () => {},
})
