// Prints rows as JSON Lines. Nothing is staged, so there is nothing to commit or undo.
import { pipeline } from 'node:stream/promises'
import {
  jsonElement,
  PenstockError,
  say,
  textsOf,
  type Batch,
  type Claim,
  type OpenEndpoint,
  type Sink,
} from '@penstock/core'

const nothing = async (): Promise<void> => {}
const none = async (): Promise<never[]> => []

function refuse(): never {
  throw new PenstockError('invalid', say('Standard output only takes rows.', '标准输出只能接收数据行。'))
}

function jsonLines(names: readonly string[], { length, columns }: Batch): string {
  const members = columns.map((column, i) => {
    const name = JSON.stringify(names[i])
    const { type, outliers } = column
    return textsOf(column).map((text, row) => {
      const isJson = type.kind === 'json' || type.kind === 'array'
      if (outliers?.has(row)) return `${name}:${JSON.stringify(text)}`
      // In JSON text, a line break can only be white space.
      return `${name}:${isJson ? (text?.replace(/[\r\n]/g, ' ') ?? 'null') : jsonElement(text, type)}`
    })
  })
  return Array.from({ length }, (_, row) => `{${members.map((column) => column[row]).join(',')}}\n`).join('')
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
      async function* lines(): AsyncGenerator<string> {
        for await (const batch of batches) yield jsonLines(columns, batch)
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
