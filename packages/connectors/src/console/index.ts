// Prints rows as JSON Lines. Nothing is staged, so there is nothing to commit or undo.
import { pipeline } from 'node:stream/promises'
import { PenstockError, say, type Claim, type OpenEndpoint, type Sink } from '@penstock/core'
import { jsonLinesEncoder } from '@penstock/formats/json-lines'

const nothing = async (): Promise<void> => {}
const none = async (): Promise<never[]> => []

function refuse(): never {
  throw new PenstockError('invalid', say('Standard output only takes rows.', '标准输出只能接收数据行。'))
}

const claim: Claim = {
  recorded: false,
  committed: new Map(),
  partlyStaged: new Set(),
  alter: refuse,
  reopen: nothing,
  prepare: async () => new Map(),
  commit: nothing,
  abandon: async () => new Map(),
  release: nothing,
}

const sink: Sink = {
  async designTable(wanted) {
    const limits = { outliers: ['invalid-date', 'non-finite', 'shaped-array'] } as const
    const columns = wanted.columns.map((column) => ({ ...column, limits }))
    return { schema: { ...wanted, connector: 'console', columns }, ddl: '', notices: [] }
  },
  claim: async () => claim,
  execute: refuse,
  openTask: async ({ columns }) => ({
    async write(batches) {
      const encode = jsonLinesEncoder(columns)
      async function* lines(): AsyncGenerator<Uint8Array> {
        for await (const batch of batches) yield encode(batch)
      }
      await pipeline(lines(), process.stdout, { end: false }).catch((error: unknown) => {
        if (!(error instanceof Error && 'code' in error && error.code === 'EPIPE')) throw error
        throw new PenstockError('stopped', say('The output was closed.', '输出已关闭。'))
      })
    },
    remove: refuse,
    finish: nothing,
    close: nothing,
  }),
  forget: nothing,
}

export const openEndpoint: OpenEndpoint = () => ({
  address: 'standard output',
  label: 'console',
  catalog: { probe: refuse, listNamespaces: none, listTables: none, describeTables: none, describeQuery: refuse },
  sink,
  close: nothing,
})
