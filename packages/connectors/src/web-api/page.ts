// One reply of a source: its rows, and what it says about further ones.
import { EVERY_ITEM, jsonPathText, listNames, PenstockError, say } from '@penstock/core'
import type { JsonPath, Localized } from '@penstock/core'
import { fileInMemory, JsonDocument } from '@penstock/formats/json/document'
import type { Answer, Api } from './api.ts'
import { findRows, signsOf, type Signs } from './envelope.ts'
import type { HttpSourceOptions } from './manifest.ts'
import { isWebPage, outerMembers, reportedError, reportedFault, webPageError } from './refusals.ts'

const NO_CONTENT = 204

export interface Page extends Signs {
  readonly number: number
  readonly url: URL
  readonly count: number
  /** The rows, as JSON Lines. */
  readonly lines: Buffer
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
  const { path, notes } = first ?? findRows(document, options, place)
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
