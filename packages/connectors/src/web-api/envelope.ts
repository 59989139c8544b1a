// What lies around a reply's rows: where they are, and whether more follow.
import { jsonPathText, listNames, parseJsonPath, PenstockError, readJson, say } from '@penstock/core'
import type { JsonPath, JsonValue, Localized } from '@penstock/core'
import type { JsonDocument, Span } from '@penstock/formats/json/document'
import { recordsPath } from '@penstock/formats/json/envelope'
import type { Answer } from './api.ts'
import type { HttpSourceOptions } from './manifest.ts'

/** Usual names, in lower case and without punctuation. */
const ROWS = /^(?:data|items|results?|records|rows|value|list|content|entries)$/
const NEXT =
  /^(?:odata)?next(?:page)?(?:link|url|uri|href|cursor|token|marker)?$|^(?:end|continuation)(?:cursor|token)$/
const HAS_MORE = /^has(?:more|next)(?:pages?)?$/
const TOTAL = /^(?:odata)?count$|^total(?:count|rows|records|items|results|elements|size)?$/
const HOLDERS = /^(?:meta(?:data)?|links|paging|pagination|page|pageinfo|cursors?|responsemetadata|next)$/

const plain = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, '')

export interface Signs {
  /** A cursor or link. Null where the reply says that there is none, and undefined where it says nothing. */
  readonly next: JsonValue | undefined
  /** What goes by a usual name for that, or is in the `Link` header. */
  readonly usualNext: { readonly at: string; readonly value: JsonValue } | undefined
  readonly hasMore: boolean | undefined
  readonly total: number | undefined
}

export function findRows(
  document: JsonDocument,
  { records, paging }: HttpSourceOptions,
  place: Localized,
): { path: JsonPath; notes: Localized[] } {
  const outer = records === undefined ? document.outer : undefined
  if (!outer?.lists[0]) return { path: parseJsonPath(records ?? '$')!, notes: [] }
  const { lists, others } = outer
  const usual = lists.filter((keys) => ROWS.test(plain(keys.at(-1)!)))
  // An object with an id is a row itself, whatever lists it holds.
  const isRow = others.some((keys) => keys.join() === 'id')
  const isSign = (keys: string[]): boolean =>
    [NEXT, HAS_MORE, TOTAL, HOLDERS].some((name) => name.test(plain(keys.at(-1)!)))
  const isPage = (paging !== 'auto' && paging !== 'none') || (!isRow && others.some(isSign))
  const isWrapper = isPage || recordsPath(outer, new Set()).length > 0 || (usual.length === 1 && !isRow)
  const [path, rival] = usual.length > 0 ? usual : lists
  const list = jsonPathText(path!)
  if (!isWrapper) {
    const note = say(
      `The reply is one object, and is read as one row. For the items of ${list}, make that the JSON path of the rows ("records").`,
      `响应只有一个对象，按一行读取。如需读取 ${list} 中的各项，请将其设为数据行的 JSON 路径（records）。`,
    )
    return { path: [], notes: [note] }
  }
  const rest = listNames(lists.filter((keys) => keys !== path).map(jsonPathText))
  if (rival) {
    throw new PenstockError(
      'invalid',
      say(
        `${place.en}: the reply has several lists: ${list}, ${rest}.`,
        `${place.zh}：响应中有多个列表：${list}, ${rest}。`,
      ),
      say('Give one as the JSON path of the rows ("records").', '请将其中一个设为数据行的 JSON 路径（records）。'),
    )
  }
  const note = say(
    `The rows are the items of ${list}${rest && `. These lists are left out: ${rest}`}.`,
    `${list} 中的每一项读作一行${rest && `，以下列表不读取：${rest}`}。`,
  )
  return { path: path!, notes: [note] }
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

export function signsOf(document: JsonDocument, answer: Answer, path: JsonPath, options: HttpSourceOptions): Signs {
  const around = surroundings(document, path)
  const named = (name: RegExp): [string[], Span][] =>
    around.filter(([keys]) => name.test(plain(keys.at(keys.at(-1) === 'href' ? -2 : -1) ?? '')))
  const textsAt = (given: string | undefined, name: RegExp): string[] =>
    (given === undefined ? named(name).map(([, span]) => span) : document.select(parseJsonPath(given)!)).map((span) =>
      document.text(span),
    )
  const valueOf = (json: string): JsonValue => (/^(?:""|false|0|"0")$/.test(json) ? null : (readJson(json) ?? null))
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
