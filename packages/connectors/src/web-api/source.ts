// A table is the rows of all its pages. Its columns come from the first of them, through the reader of JSON files.
import { parseOrThrow, PenstockError, say, toProblem } from '@penstock/core'
import type { Batch, ColumnSchema, Localized, ReadRequest, Source, TableOptions, TableSchema } from '@penstock/core'
import { describeJson, SAMPLE_RECORDS, type Description } from '@penstock/formats/json/describe'
import { fileInMemory } from '@penstock/formats/json/document'
import { readJsonBatches } from '@penstock/formats/json/read'
import { SAMPLE_BYTES } from '@penstock/formats/json/sample'
import { ownClock, readByScanning } from '../file-tables/scanning.ts'
import { stoppedError } from '../sql/pool.ts'
import type { Api } from './api.ts'
import { httpSourceOptions, type HttpSourceOptions } from './manifest.ts'
import { explained, forReplies, pagePlace, type Page } from './page.ts'
import { Pager } from './pager.ts'
import { Requests } from './requests.ts'

/** Beyond these, a read asks for the sampled pages again. */
const MAX_KEPT_BYTES = 64 << 20
const MAX_KEPT_MILLISECONDS = 30_000

interface Details {
  readonly options: HttpSourceOptions
  readonly description: Description
}

/** The first pages, and the pager that goes on from them. */
interface Start {
  readonly pages: Page[]
  readonly pager: Pager
}

const bytesOf = (pages: readonly Page[]): number => pages.reduce((sum, { lines }) => sum + lines.length, 0)
const keyOf = (table: string, options: HttpSourceOptions): string => JSON.stringify([table, options])

/** The pages' lines, less most of those that inference would not look at. */
function sampleOf(pages: readonly Page[]): Buffer {
  const cut = ({ lines }: Page): Buffer => lines.subarray(0, lines.indexOf(0x0a, 2 * SAMPLE_BYTES) + 1 || undefined)
  return Buffer.concat(pages.map(cut))
}

/** A table of one page looks just like a mistyped path to the next. */
function lonePageNotes({ next, hasMore }: Page, { paging }: HttpSourceOptions): Localized[] {
  if ((paging !== 'cursor' && paging !== 'link') || next !== undefined || hasMore === false) return []
  return [
    say(
      'The first reply has no cursor or link, so it is the only page. If there are more, check that JSON path ("next").',
      '第一个响应中没有游标或链接，因此只有这一页。如果还有更多数据，请检查其 JSON 路径（next）。',
    ),
  ]
}

function noColumns(table: string): PenstockError {
  return new PenstockError(
    'not-found',
    say(
      `The API gave no rows for "${table}", so it has no columns.`,
      `API 没有返回“${table}”的任何数据，无法确定其字段。`,
    ),
    say(
      'Check the path and parameters. For a table that may be empty, list its columns under "types".',
      '请检查路径和参数。如果该表可能为空，请在 types 中列出其字段。',
    ),
  )
}

export class HttpSource implements Source {
  readonly now = ownClock
  readonly #api: Api
  readonly #ownName: string
  readonly #signal: AbortSignal
  /** Spares the first read of each table the requests that described it, which may count against a quota. */
  readonly #kept = new Map<string, Start & { readonly until: number }>()

  constructor(api: Api, ownName: string, signal: AbortSignal) {
    this.#api = api
    this.#ownName = ownName
    this.#signal = signal
  }

  async describe(name: string, given: TableOptions): Promise<TableSchema> {
    const bare = {
      name,
      kind: 'table',
      connector: 'http',
      primaryKey: [],
      uniqueKeys: [],
      foreignKeys: [],
      indexed: [],
    } as const
    try {
      const options = parseOrThrow(httpSourceOptions, given)
      const { pages, pager } = await this.#sample(name, options)
      const file = fileInMemory('', sampleOf(pages))
      const settings = { types: options.types, records: '.' }
      const description = await explained(say(`"${name}"`, `“${name}”`), describeJson(file, settings, !pager.isDone))
      if (description.columns.length === 0) throw noColumns(name)
      return {
        ...bare,
        columns: description.columns.map(({ schema }) => schema),
        estimatedRows: pager.isDone ? pages.reduce((sum, { count }) => sum + count, 0) : pages[0]!.total,
        selection: JSON.stringify([options.parameters, options.body, options.records]),
        notes: [
          ...pages[0]!.layout.notes,
          ...lonePageNotes(pages[0]!, options),
          ...description.notes.map((note) => forReplies(say('', ''), note)),
        ],
        details: { options, description: { ...description, notes: [] } } satisfies Details,
      }
    } catch (error) {
      const problem = toProblem(error)
      // These are no fault of one table, and the run is tried again after the second.
      if (problem.code === 'stopped' || problem.code === 'transient') throw error
      return { ...bare, columns: [], unreadable: problem }
    }
  }

  async estimateRows({ schema }: { schema: TableSchema }): Promise<number | undefined> {
    return schema.estimatedRows
  }

  /** Pages shift as rows come and go, so a table is read in one go. */
  async open(): ReturnType<Source['open']> {
    return { splits: [{}], stable: false, close: async () => {} }
  }

  read(request: ReadRequest): AsyncIterable<Batch> {
    return readByScanning(request, (columns) => this.#scan(request.relation.schema, columns))
  }

  #pager(table: string, options: HttpSourceOptions): Pager {
    const of = { api: this.#api, table, options }
    return new Pager(of, new Requests(of, this.#ownName))
  }

  async #sample(table: string, options: HttpSourceOptions): Promise<Start> {
    const start: Start = { pages: [], pager: this.#pager(table, options) }
    for (
      let rows = 0, filled = 0;
      filled < options.samplePages && rows < SAMPLE_RECORDS && bytesOf(start.pages) < SAMPLE_BYTES;
    ) {
      const page = await start.pager.next()
      if (!page) break
      start.pages.push(page)
      rows += page.count
      filled += Math.sign(page.count)
    }
    const held = [...this.#kept.values(), start].reduce((sum, { pages }) => sum + bytesOf(pages), 0)
    if (held <= MAX_KEPT_BYTES)
      this.#kept.set(keyOf(table, options), { ...start, until: performance.now() + MAX_KEPT_MILLISECONDS })
    return start
  }

  async *#scan(schema: TableSchema, columns: readonly ColumnSchema[]): AsyncGenerator<Batch> {
    if (schema.unreadable) throw PenstockError.from(schema.unreadable)
    const { options, description } = schema.details as Details
    const key = keyOf(schema.name, options)
    const kept = this.#kept.get(key)
    this.#kept.delete(key)
    const { pages, pager }: Start =
      kept && performance.now() < kept.until ? kept : { pages: [], pager: this.#pager(schema.name, options) }
    const asked = columns.map(({ name }) => description.columns.findIndex((column) => column.schema.name === name))
    for (let page; (page = pages.shift() ?? (await pager.next()));) {
      const place = pagePlace(schema.name, page.number)
      const batches = readJsonBatches(fileInMemory('', page.lines), undefined, description, asked)
      for (let next; !(next = await explained(place, batches.next())).done;) {
        if (this.#signal.aborted) throw stoppedError()
        const { unreadable } = next.value
        const reasons = unreadable && new Map([...unreadable].map(([row, why]) => [row, forReplies(place, why)]))
        yield { ...next.value, unreadable: reasons }
      }
    }
  }
}
