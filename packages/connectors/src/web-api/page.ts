// One reply of a source: its rows, and what it says about further ones.
import { EVERY_ITEM, jsonPathText, listNames, parseJsonPath, PenstockError, readJson, say } from '@penstock/core'
import type { JsonPath, JsonValue, Localized } from '@penstock/core'
import { fileInMemory, JsonDocument, type Span } from '@penstock/formats/json/document'
import { recordsPath } from '@penstock/formats/json/envelope'
import type { Answer, Api } from './api.ts'
import type { HttpSourceOptions } from './manifest.ts'
import { isWebPage, outerMembers, reportedError, reportedFault, webPageError } from './refusals.ts'

/** Usual names, in lower case and without punctuation. */
const ROWS = /^(?:data|items|results?|records|rows|value|list|content|entries)$/
const NEXT =
  /^(?:odata)?next(?:page)?(?:link|url|uri|href|cursor|token|marker)?$|^(?:end|continuation)(?:cursor|token)$/
const HAS_MORE = /^has(?:more|next)(?:pages?)?$/
const TOTAL = /^(?:odata)?count$|^total(?:count|rows|records|items|results|elements|size)?$/
const HOLDERS = /^(?:meta(?:data)?|links|paging|pagination|page|pageinfo|cursors?|responsemetadata|next)$/

const NO_CONTENT = 204

const plain = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, '')

export interface Page {
  readonly number: number
  readonly url: URL
  readonly count: number
  /** The rows, as JSON Lines. */
  readonly lines: Buffer
  /** A cursor or link. Null where the reply says that there is none, and undefined where it says nothing. */
  readonly next: JsonValue | undefined
  /** What goes by a usual name for that, or is in the `Link` header. */
  readonly usualNext: { readonly at: string; readonly value: JsonValue } | undefined
  readonly hasMore: boolean | undefined
  readonly total: number | undefined
  readonly layout: Layout
}

/** What the first reply shows, and the others are held to. */
export interface Layout {
  readonly path: JsonPath
  readonly keys: ReadonlySet<string>
  readonly code: string | undefined
  readonly notes: readonly Localized[]
}

/** The JSON reader's advice is for the URL of a file. An HTTP URL has Penstock's settings after `#`. */
export function forReplies(place: Localized, { en, zh }: Localized): Localized {
  return say(place.en + en.replaceAll('in a URL, ?', 'in a URL, #'), place.zh + zh.replaceAll('写作 ?', '写作 #'))
}

export async function explained<Result>(place: Localized, work: Promise<Result>): Promise<Result> {
  try {
    return await work
  } catch (error) {
    if (!(error instanceof PenstockError) || error.problem.code !== 'bad-file') throw error
    throw new PenstockError(
      'server',
      forReplies(place, error.problem.message),
      say(
        'Check that the path leads to JSON objects. For text that is not UTF-8, set "encoding".',
        '请确认该路径返回的是 JSON 对象；如果文本不是 UTF-8 编码，请设置 encoding。',
      ),
    )
  }
}

export function pagePlace(table: string, number: number): Localized {
  return say(`"${table}", page ${number}`, `“${table}”第 ${number} 页`)
}

export function pageSubject(table: string, number: number): Localized {
  return say(`the request for page ${number} of "${table}"`, `“${table}”第 ${number} 页的请求`)
}

function findRows(document: JsonDocument, { records }: HttpSourceOptions): Pick<Layout, 'path' | 'notes'> {
  const { outer } = records === undefined ? document : { outer: undefined }
  if (!outer?.lists[0]) return { path: parseJsonPath(records ?? '$')!, notes: [] }
  const wrapped = recordsPath(outer, new Set())
  const usual = outer.lists.filter((keys) => ROWS.test(plain(keys.at(-1)!)))
  // An object with an id is a row itself, whatever lists it holds.
  const isRow = outer.others.some((keys) => keys.join() === 'id')
  const path = wrapped.length > 0 ? wrapped : usual.length === 1 && !isRow ? usual[0]! : []
  const list = jsonPathText(path.length > 0 ? path : outer.lists[0])
  const note =
    path.length > 0
      ? say(`The rows are the items of ${list}.`, `${list} 中的每一项读作一行。`)
      : say(
          `The reply is one object, and is read as one row. For the items of ${list}, make that the JSON path of the rows ("records").`,
          `响应只有一个对象，按一行读取。如需读取 ${list} 中的各项，请将其设为数据行的 JSON 路径（records）。`,
        )
  return { path, notes: [note] }
}

/** The members that may describe the page: those around its rows, and within their `meta`, `links` and the like. */
function surroundings(document: JsonDocument, path: JsonPath): [path: string[], value: Span][] {
  const within = (keys: string[], object: Span): [string[], Span][] =>
    [...document.members(object)].flatMap(([key, value]): [string[], Span][] => {
      const own = [...keys, key]
      const isOnPath = own.every((step, i) => step === path[i])
      if (isOnPath && own.length === path.length) return []
      const isHolder = (isOnPath || (HOLDERS.test(plain(key)) && keys.length < 4)) && document.isObject(value)
      return isHolder ? within(own, value) : [[own, value]]
    })
  return path.length > 0 && document.roots.length === 1 ? within([], document.roots[0]!) : []
}

function linkHeader({ headers }: Answer): string | undefined {
  const links = String(headers.link ?? '').matchAll(/<([^<>]*)>([^<]*)/g)
  const isNext = (about: string): boolean =>
    /;\s*rel\s*=\s*("[^"]*"|[^\s;,]*)/i
      .exec(about)?.[1]!
      .toLowerCase()
      .split(/[\s"]+/)
      .includes('next') === true
  return [...links].find(([, , about]) => isNext(about!))?.[1]
}

function signsOf(
  document: JsonDocument,
  answer: Answer,
  path: JsonPath,
  options: HttpSourceOptions,
): Pick<Page, 'next' | 'usualNext' | 'hasMore' | 'total'> {
  const around = surroundings(document, path)
  const named = (name: RegExp): [string[], Span][] =>
    around.filter(([keys]) => name.test(plain(keys.at(keys.at(-1) === 'href' ? -2 : -1) ?? '')))
  const textsAt = (given: string | undefined, name: RegExp): string[] =>
    (given === undefined ? named(name).map(([, span]) => span) : document.select(parseJsonPath(given)!)).map((span) =>
      document.text(span),
    )
  const valueOf = (json: string): JsonValue => (/^(?:""|false)$/.test(json) ? null : (readJson(json) ?? null))
  const link = linkHeader(answer)
  const candidates = [
    ...(link === undefined ? [] : [{ at: 'Link', value: link }]),
    ...named(NEXT).map(([keys, span]) => ({ at: jsonPathText(keys), value: valueOf(document.text(span)) })),
  ]
  const usualNext =
    candidates.find(({ value }) => isLink(value)) ?? candidates.find(({ value }) => value) ?? candidates[0]
  const [next] = options.next === undefined ? [] : textsAt(options.next, NEXT)
  const [more] = textsAt(options.hasMore, HAS_MORE)
  const totals = options.total === 'none' ? [] : textsAt(options.total, TOTAL)
  const counted = options.total === undefined ? [...totals, String(answer.headers['x-total-count'])] : totals
  const numbers = counted.flatMap((json) => /^"?(\d{1,15})"?$/.exec(json)?.[1] ?? []).map(Number)
  return {
    next: options.next === undefined ? usualNext?.value : next === undefined ? undefined : valueOf(next),
    usualNext,
    hasMore: more === undefined ? undefined : /^"?(?:true|1)"?$/.test(more),
    total: numbers.length > 0 ? Math.max(...numbers) : undefined,
  }
}

export function isLink(value: JsonValue | undefined): value is string {
  return typeof value === 'string' && /^(?:https?:\/\/|\/[\w-]+[/?]|\.{0,2}\/?[\w./-]*\?\S*=)/i.test(value)
}

function noRows(place: Localized, path: JsonPath, document: JsonDocument, api: Api): PenstockError {
  const lists = document.outer?.lists.map(jsonPathText) ?? []
  const [wanted, has] = [
    jsonPathText(path),
    api.quote(listNames(lists.length > 0 ? lists : [...outerMembers(document).keys()])),
  ]
  return new PenstockError(
    'not-found',
    say(`${place.en}: the reply has nothing at ${wanted}.`, `${place.zh}：响应中没有 ${wanted}。`),
    say(
      `Check the JSON path of the rows ("records").${has && ` The reply has: ${has}.`}`,
      `请检查数据行的 JSON 路径（records）。${has && `响应中有：${has}。`}`,
    ),
  )
}

export interface PageOf {
  readonly api: Api
  readonly table: string
  readonly options: HttpSourceOptions
}

export async function readPage(
  { api, table, options }: PageOf,
  answer: Answer,
  number: number,
  first: Layout | undefined,
): Promise<Page> {
  const [place, subject] = [pagePlace(table, number), pageSubject(table, number)]
  if (isWebPage(answer)) throw webPageError(answer, subject)
  const document = await explained(place, JsonDocument.read(fileInMemory('', answer.body), options.encoding))
  if (
    document.roots.length === 0 &&
    answer.status !== NO_CONTENT &&
    !/json-?l|ndjson/i.test(answer.headers['content-type'] ?? '')
  )
    throw new PenstockError(
      'server',
      forReplies(place, say(': the reply is empty.', '：响应为空。')),
      say('Check the path, and run again.', '请检查路径，然后重新运行。'),
    )
  const members = outerMembers(document)
  const { path, notes } = first ?? findRows(document, options)
  // The last `[*]` only spells out what a list means anyway, and an empty list must still be found.
  const holders = document.select(path.at(-1) === EVERY_ITEM ? path.slice(0, -1) : path)
  const rows = (path.at(-1) === EVERY_ITEM ? document.select(path) : holders)
    .filter((span) => !document.isNull(span))
    .flatMap((span) => (document.isList(span) ? document.items(span) : [span]))
  const isRowItself = path.length === 0 && members.size > 0
  const goodCode = first ? first.code : rows.length > 0 && !isRowItself ? members.get('code') : undefined
  const fault = isRowItself && options.records !== undefined ? undefined : reportedFault(members, goodCode)
  if (fault) throw reportedError(api, fault, subject, isRowItself ? AS_A_ROW : undefined)
  // Some APIs leave an empty list out. A reply with something new in its place is no page at all.
  const mayLack = document.roots.length === 0 || (first && [...members.keys()].every((key) => first.keys.has(key)))
  const wildcard = path.indexOf(EVERY_ITEM)
  const isEmptyAbove = (): boolean =>
    wildcard >= 0 && document.select(path.slice(0, wildcard)).some((span) => /^\[\s*\]$/.test(document.text(span)))
  if (holders.length === 0 && !mayLack && !isEmptyAbove()) throw noRows(place, path, document, api)
  return {
    number,
    url: answer.url,
    count: rows.length,
    lines: document.lines(rows),
    ...signsOf(document, answer, path, options),
    layout: first ?? { path, notes, keys: new Set(members.keys()), code: members.get('code') },
  }
}

const AS_A_ROW = say(
  'Check the token and the parameters. If this is a row of data, make $ the JSON path of the rows ("records").',
  '请检查令牌和参数。如果这就是一行数据，请将数据行的 JSON 路径（records）设为 $。',
)
