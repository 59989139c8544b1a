import { posix } from 'node:path'
import { hasCode, parseOrThrow, PenstockError, say } from '@penstock/core'
import type { Catalog, Probe, Purpose, TableOptions, TableSchema, TableSummary } from '@penstock/core'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import { describeTable, type Describer } from './describe.ts'
import { NO_KEYS } from './design.ts'
import { sinkOptions, sourceOptions } from './manifest.ts'
import { baseOf, isVisibleFolder } from './place.ts'
import type { NamedPlace, TableNames } from './table-names.ts'

const FOR_READING: Purpose = { side: 'source', optionsOf: () => ({}) }

export class FileCatalog implements Catalog {
  private readonly root: string
  private readonly names: TableNames
  private readonly describer: Describer
  private readonly facts: Omit<Probe, 'milliseconds'>

  constructor(root: string, names: TableNames, describer: Describer, facts: Omit<Probe, 'milliseconds'>) {
    this.root = root
    this.names = names
    this.describer = describer
    this.facts = facts
  }

  async probe(): Promise<Probe> {
    const start = performance.now()
    const { storage } = this.describer
    const folder = baseOf(await this.names.placeAt(this.root))
    if (await storage.list(folder)) return { ...this.facts, milliseconds: Math.round(performance.now() - start) }
    const url = storage.urlOf(folder)
    throw new PenstockError(
      'not-found',
      say(`There is no folder ${url}.`, `目录 ${url} 不存在。`),
      say(
        'Check the path. A job that writes there creates the folder.',
        '请检查路径；写入该位置的作业会自动创建目录。',
      ),
    )
  }

  async listNamespaces(): Promise<string[]> {
    const listing = await this.describer.storage.list(this.root)
    return listing?.folders.filter(isVisibleFolder).map((path) => posix.basename(path)) ?? []
  }

  async listTables({ side, optionsOf }: Purpose = FOR_READING): Promise<TableSummary[]> {
    const names =
      side === 'sink'
        ? await this.names.targets()
        : [...(await this.names.sources(parseOrThrow(sourceOptions, optionsOf('')))).keys()]
    return names.sort().map((name) => ({ name, kind: 'table' }))
  }

  async describeTables(names: readonly string[], { side, optionsOf }: Purpose = FOR_READING): Promise<TableSchema[]> {
    const listings = new Map<string, Promise<Map<string, NamedPlace>>>()
    const described = await mapConcurrently(names, (name) =>
      (side === 'sink'
        ? this.describeTarget(name, optionsOf(name))
        : this.describeSource(name, optionsOf(name), listings)
      ).catch((error: unknown): TableSchema => {
        if (!hasCode(error, 'denied', 'invalid')) throw error
        const { problem } = error
        return {
          ...NO_KEYS,
          name,
          connector: this.describer.connector,
          columns: [],
          unreadable: problem,
          unwritable: problem,
        }
      }),
    )
    return described.filter((table) => table !== undefined)
  }

  describeQuery(): Promise<TableSchema> {
    return Promise.reject(new PenstockError('invalid', say('Files cannot run queries.', '文件不支持自定义查询。')))
  }

  async describeTarget(name: string, given: TableOptions = {}): Promise<TableSchema | undefined> {
    const options = parseOrThrow(sinkOptions, given)
    return describeTable(name, { ...(await this.names.target(name)), side: 'sink', options }, this.describer)
  }

  private async describeSource(
    name: string,
    given: TableOptions,
    listings: Map<string, Promise<Map<string, NamedPlace>>>,
  ): Promise<TableSchema | undefined> {
    const options = parseOrThrow(sourceOptions, given)
    const listed = async (choice: typeof options): Promise<NamedPlace | undefined> => {
      const key = JSON.stringify([choice.format, choice.sheet !== undefined])
      if (!listings.has(key)) listings.set(key, this.names.sources(choice))
      return (await listings.get(key)!).get(name)
    }
    const found: NamedPlace | undefined =
      options.path === undefined
        ? ((await listed(options)) ?? (await listed({})) ?? (await this.names.unlisted(name)))
        : await this.names.resolve(options.path)
    if (!found) return undefined
    const { sheet, ...place } = found
    return describeTable(name, { ...place, side: 'source', options: { sheet, ...options } }, this.describer)
  }
}
