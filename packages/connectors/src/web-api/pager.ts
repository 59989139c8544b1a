// Walks a table's pages. It ends only where the API has no more rows, and fails wherever rows would be lost or doubled.
import { hash } from 'node:crypto'
import { formatCount, JsonNumber, PenstockError, say, writeJson, type Localized } from '@penstock/core'
import type { ApiRequest } from '../http/api-client.ts'
import { isLink } from './envelope.ts'
import { pageSubject, readPage, type Page, type PageOf } from './page.ts'
import { isSuccess, statusError } from './refusals.ts'
import type { Requests } from './requests.ts'

/** An API that filters after it pages gives some empty ones, but not without end. */
const MAX_EMPTY_PAGES = 1_000
/** What some APIs answer for the page after the last. */
const PAST_THE_END = [400, 404, 416]

const CHECK_PAGING = say(
  'Check the way of paging, and that the API knows its parameter by this name ("pageParameter").',
  '请检查分页方式，并确认 API 使用的分页参数名与 pageParameter 一致。',
)

const digest = (bytes: string | Uint8Array): string => hash('sha1', bytes, 'base64')

export class Pager {
  readonly #of: PageOf
  readonly #requests: Requests
  /** The pages that these cursors, links and rows belong to. */
  readonly #seen = new Map<string, number>()
  #request: ApiRequest | undefined
  #last: Omit<Page, 'lines'> | undefined
  #rows = 0
  #fullest = 0
  #empties = 0
  /** The least that any page has given, since rows may be added while they are read. */
  #total = Infinity

  constructor(of: PageOf, requests: Requests) {
    this.#of = of
    this.#requests = requests
    this.#request = requests.at(this.#counted(0, 0))
  }

  get isDone(): boolean {
    return !this.#request
  }

  /** Undefined after the last page. */
  async next(): Promise<Page | undefined> {
    if (!this.#request) return undefined
    const { api, table, options } = this.#of
    const number = (this.#last?.number ?? 0) + 1
    const answer = await api.fetch(this.#request)
    const mayBeOver = this.#mayBeOver()
    if (mayBeOver && PAST_THE_END.includes(answer.status)) return this.#end()
    if (!isSuccess(answer)) throw statusError(api, answer, pageSubject(table, number))
    const page = await readPage(this.#of, answer, number, this.#last?.layout)
    if (number === 1) await this.#checkFirst(page)
    const twin = page.count > 0 ? this.#note(digest(page.lines), number) : undefined
    if (twin === number - 1 && mayBeOver) return this.#end()
    if (twin)
      throw this.#fault(
        `page ${number} has the same rows as page ${twin}.`,
        `第 ${number} 页与第 ${twin} 页的数据相同。`,
      )
    if (number > options.maxPages && page.count > 0) {
      const most = formatCount(options.maxPages)
      const remedy = say('If there are that many, raise "maxPages".', '如果确实有这么多页，请调大 maxPages。')
      throw this.#fault(`the pages have not ended after ${most}.`, `已读取 ${most} 页，仍未结束。`, remedy)
    }
    this.#empties = page.count > 0 ? 0 : this.#empties + 1
    if (this.#empties > Math.min(MAX_EMPTY_PAGES, options.maxPages))
      throw this.#fault('one empty page leads to another, without end.', '连续出现空页，分页没有尽头。')
    const { lines: _, ...signs } = page
    this.#last = signs
    this.#rows += page.count
    this.#fullest = Math.max(this.#fullest, page.count)
    this.#total = Math.min(this.#total, page.total ?? Infinity)
    this.#request = this.#after(page)
    if (!this.#request) this.#end()
    return page
  }

  /** With no total to show it, an API that counts from 0 would lose its first page unnoticed. */
  async #checkFirst(first: Page): Promise<void> {
    const { api, options } = this.#of
    if (options.paging !== 'page' || options.firstPage !== undefined || first.total !== undefined) return
    const answer = await api.fetch(this.#requests.at(new JsonNumber('0')))
    // One that counts from 1 refuses page 0, or gives no rows, or those of page 1.
    const zero = isSuccess(answer)
      ? await readPage(this.#of, answer, 0, first.layout).catch(() => undefined)
      : undefined
    const rowsOf = ({ lines }: Page): string[] => lines.toString('latin1').split('\n').filter(Boolean)
    const known = new Set(rowsOf(first))
    if (!zero?.count || rowsOf(zero).some((row) => known.has(row))) return
    throw this.#fault(
      'page 0 has rows that page 1 lacks, so the API seems to count from 0.',
      '第 0 页有第 1 页没有的数据，该 API 的页码似乎从 0 开始。',
      say('Set "firstPage" to 0, or to 1 if that is wrong.', '请将 firstPage 设为 0；如果并非如此，请设为 1。'),
    )
  }

  #counted(pages: number, rows: number): JsonNumber | undefined {
    const { paging, firstPage } = this.#of.options
    if (paging === 'page') return new JsonNumber(String((firstPage ?? 1) + pages))
    // By the rows that came, since a server may give fewer than it was asked for.
    return paging === 'offset' ? new JsonNumber(String((firstPage ?? 0) + rows)) : undefined
  }

  /** Whether the page before looked like the last, so that a refusal or a repeat only means that there is no more. */
  #mayBeOver(): boolean {
    const last = this.#last
    if (!last || !this.#counted(0, 0) || last.hasMore || last.usualNext?.value) return false
    if (this.#total < Infinity) return this.#rows >= this.#total
    return last.usualNext !== undefined || last.count < this.#fullest
  }

  #after(page: Page): ApiRequest | undefined {
    const { paging } = this.#of.options
    const { next, hasMore, count, number } = page
    if (paging === 'none' || hasMore === false) return undefined
    const counted = this.#counted(number, this.#rows)
    if (counted) return count > 0 || (hasMore && paging === 'page') ? this.#requests.at(counted) : undefined
    if (next === undefined || next === null) return undefined
    const link = paging === 'link' || isLink(next) || page.usualNext?.at === 'Link' ? next : undefined
    if (paging === 'auto' && link === undefined) return undefined
    const earlier = this.#note(`next ${digest(writeJson(next))}`, number)
    // A feed that has caught up gives back the cursor that it was sent.
    if (earlier === number - 1 && count === 0 && !hasMore) return undefined
    if (earlier)
      throw this.#fault(
        `page ${number} leads back to page ${earlier + 1}.`,
        `第 ${number} 页又指向了第 ${earlier + 1} 页。`,
      )
    const isCursor = paging === 'cursor' && (this.#of.options.next !== undefined || link === undefined)
    return isCursor ? this.#requests.at(next) : this.#requests.follow(this.#linked(next, page))
  }

  #linked(link: unknown, page: Page): URL {
    const url = typeof link === 'string' ? URL.parse(link, page.url.href) : null
    if (url && this.#of.api.isOwn(url)) return url
    const [en, zh] = url
      ? [`leads to another origin, ${url.origin}`, `指向了其他来源 ${url.origin}`]
      : ['is no URL', '不是 URL']
    throw this.#fault(
      `the next link of page ${page.number} ${en}.`,
      `第 ${page.number} 页的下一页链接${zh}。`,
      say('Page by number, offset or cursor instead.', '请改用页码、偏移量或游标分页。'),
    )
  }

  /** Fails if the last page says that there are more rows. */
  #end(): undefined {
    const { paging } = this.#of.options
    const { hasMore, usualNext, next, count } = this.#last!
    this.#request = undefined
    if (paging === 'none') return
    const unused = hasMore !== false && count > 0 && !this.#counted(0, 0) && (paging === 'auto' || next === undefined)
    const cursor = unused && usualNext?.value ? usualNext.at : undefined
    const choose = say(
      `Choose its way of paging ("paging")${cursor ? `: the next one is at ${cursor}` : ''}. To read only this reply, choose none.`,
      `请选择分页方式（paging）${cursor ? `：下一页的标记位于 ${cursor}` : ''}。如果只需要这一个响应，请选择 none。`,
    )
    const [rows, total] = [formatCount(this.#rows), formatCount(this.#total)]
    if (hasMore || cursor) {
      const remedy =
        paging === 'auto' || cursor
          ? choose
          : say('Check the JSON path of the cursor or link ("next").', '请检查下一页的 JSON 路径（next）。')
      throw this.#fault(
        `the API has more than the ${rows} row${rows === '1' ? '' : 's'} read.`,
        `API 的数据多于已读取的 ${rows} 行。`,
        remedy,
      )
    }
    if (this.#rows < this.#total && this.#total < Infinity) {
      const remedy = say(
        'Check where its pages start ("firstPage"), and run again if rows were being deleted. If that number is no count of the rows, set "total" to none.',
        '请检查分页的起始值（firstPage）；如果读取期间有数据被删除，请重新运行。如果该数字并非总行数，请将 total 设为 none。',
      )
      throw this.#fault(
        `the API has ${total} rows by its own count, and gave ${rows}.`,
        `API 声明共有 ${total} 行，实际只返回了 ${rows} 行。`,
        paging === 'auto' && this.#last!.number === 1 ? choose : remedy,
      )
    }
  }

  /** The page that had this mark before, if any. */
  #note(mark: string, number: number): number | undefined {
    const earlier = this.#seen.get(mark)
    this.#seen.set(mark, number)
    return earlier
  }

  #fault(en: string, zh: string, remedy: Localized = CHECK_PAGING): PenstockError {
    const { table } = this.#of
    return new PenstockError('server', say(`"${table}": ${en}`, `“${table}”：${zh}`), remedy)
  }
}
