import type { TableOptions } from '@penstock/core'
import { scratchFolder, scratchIotdb, type SeriesRows } from '@penstock/testing'
import { onTestFinished } from 'vitest'
import type { Place, SyncOptions } from '../support/run.ts'

export const NEEDS = ['iotdb', 'series-clients', 'postgres'] as const
export const MODELS = ['tree', 'table'] as const
export type Model = (typeof MODELS)[number]

export const joined = (rows: SeriesRows): string[] => rows.map((row) => row.map((value) => value ?? '∅').join('|'))

export function withOptions({ connection }: Place, options: Record<string, unknown>): Place {
  return { connection: { ...connection, options: { ...connection.options, ...options } } }
}

export async function iotdb(server: 'iotdb' | 'iotdb-ns' = 'iotdb') {
  const scratch = await scratchIotdb(server)
  onTestFinished(scratch.drop)
  return scratch
}

/** The target of a table `t` whose column `dev` names the device and `ts` is the time, the same in either model. */
export async function targetIn(model: Model, server?: 'iotdb' | 'iotdb-ns') {
  const scratch = await iotdb(server)
  const { connection, sql, python } = scratch[model]
  const name = model === 'tree' ? `${scratch.tree.path}.t` : `${scratch.table.prefix}t`
  const keys = { keyTimestamp: 'ts', ...(model === 'tree' ? { keyDevice: 'dev' } : { keyTagFields: ['dev'] }) }
  const node = (path: unknown): string =>
    String(path)
      .slice(name.length + 1)
      .replace(/^`(.*)`$/s, (_, inner: string) => inner.replaceAll('``', '`'))
  return {
    scratch,
    connection,
    sql,
    python,
    /** The prefix of its devices, or its table. */
    name,
    sink: (options: TableOptions = {}, more: SyncOptions['sink'] = {}): SyncOptions['sink'] => ({
      naming: { prefix: model === 'tree' ? '' : scratch.table.prefix },
      options: { ...keys, ...options },
      ...more,
    }),
    /** As `device|time|values`, sorted. */
    async held(columns: string): Promise<string[]> {
      if (model === 'table') return joined(await sql(`select dev, time, ${columns} from ${name}`)).sort()
      const rows = await sql(`select ${columns} from ${name}.* align by device`)
      return joined(rows.map(([time, device, ...values]) => [node(device), time!, ...values])).sort()
    },
  }
}

export async function csv(text: string): Promise<Place> {
  const folder = await scratchFolder('local')
  onTestFinished(folder.drop)
  await folder.put('t.csv', text)
  return folder
}
