// The request for each page of a table.
import { JsonNumber, PenstockError, readJson, say, writeJson, type JsonValue } from '@penstock/core'
import { escapePath } from '../http/addresses.ts'
import type { ApiRequest } from '../http/api-client.ts'
import { parameter, withParameters } from './api.ts'
import type { PageOf } from './page.ts'

const MAX_PAGE_BYTES = 32 << 20

type JsonObject = Record<string, JsonValue>

const isObject = (value: JsonValue | undefined): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof JsonNumber)

function withMember(object: JsonValue | undefined, [key, ...deeper]: readonly string[], value: JsonValue): JsonValue {
  if (key === undefined) return value
  const own = isObject(object) ? object : {}
  return { ...own, [key]: withMember(own[key], deeper, value) }
}

/** What the table that is the connection's address itself goes by. */
export function ownTableName(address: string): string {
  const { pathname, hostname } = new URL(address)
  const last = pathname.split('/').findLast(Boolean)
  return last?.replace(/\.(?:json|jsonl|ndjson)$/i, '').slice(0, 255) || hostname
}

export class Requests {
  readonly #of: PageOf
  readonly #url: URL
  readonly #body: JsonValue | undefined
  readonly #inBody: boolean

  constructor(of: PageOf, ownName: string) {
    const {
      path = of.table === ownName ? '' : escapePath(of.table),
      parameters = {},
      body,
      method,
      pagingIn,
    } = of.options
    const pairs = Object.entries(parameters).map(([name, value]) => parameter(name, String(value)))
    this.#of = of
    this.#url = withParameters(of.api.urlOf(path), pairs)
    this.#body = body === undefined ? undefined : readJson(body)
    this.#inBody = pagingIn === undefined ? isObject(this.#body) : pagingIn === 'body'
    const refuse = (en: string, zh: string): never => {
      throw new PenstockError('invalid', say(`"${of.table}": ${en}`, `“${of.table}”：${zh}`))
    }
    if (method === 'get' && (body !== undefined || this.#inBody))
      refuse('a body needs the method POST.', '使用请求体时，请求方法必须是 POST。')
    if (body !== undefined && this.#body === undefined) refuse('the body is not valid JSON.', '请求体不是有效的 JSON。')
    if (this.#inBody && !isObject(this.#body ?? {}))
      refuse('paging in the body needs it to be an object.', '分页参数放入请求体时，请求体必须是对象。')
  }

  /** `position` is the page's number, offset or cursor. */
  at(position: JsonValue | undefined): ApiRequest {
    const { paging, pageParameter = paging, pageSize, sizeParameter = 'limit', body } = this.#of.options
    const given: [string, JsonValue][] = position === undefined ? [] : [[pageParameter, position]]
    if (pageSize !== undefined) given.push([sizeParameter, new JsonNumber(String(pageSize))])
    if (this.#inBody && given.length > 0) {
      const filled = given.reduce<JsonValue>(
        (own, [name, value]) => withMember(own, name.split('.'), value),
        this.#body ?? {},
      )
      return this.#request(this.#url, writeJson(filled))
    }
    const pairs = given.map(([name, value]) => parameter(name, typeof value === 'string' ? value : writeJson(value)))
    return this.#request(withParameters(this.#url, pairs), body)
  }

  /** A link says all that the page's request needs. */
  follow(url: URL): ApiRequest {
    return this.#request(url, this.#of.options.body)
  }

  #request(url: URL, body: string | undefined): ApiRequest {
    return {
      method: this.#of.options.method === 'post' ? 'POST' : 'GET',
      url,
      headers: { accept: 'application/json', ...(body !== undefined && { 'content-type': 'application/json' }) },
      body: body === undefined ? undefined : Buffer.from(body),
      maxReplyBytes: MAX_PAGE_BYTES,
      ifTooLarge: say(
        'Ask for smaller pages, or download it and read it as a file.',
        '请减小每页行数，或下载后作为文件读取。',
      ),
    }
  }
}
