// The ways in which a reply says no: by its status, by being a web page, or in its JSON under a status of 200.
import { STATUS_CODES } from 'node:http'
import { PenstockError, say, type Localized, type ProblemCode } from '@penstock/core'
import type { JsonDocument } from '@penstock/formats/json/document'
import { codeOfStatus } from '../http/errors.ts'
import type { Answer, Api } from './api.ts'

const REMEDIES: Partial<Record<ProblemCode, Localized>> = {
  login: say('Check the connection’s token or login.', '请检查数据源的令牌或登录信息。'),
  denied: say('Check the connection’s token, and what it may do.', '请检查数据源的令牌及其权限。'),
  'not-found': say('Check the address and the path.', '请检查地址和路径。'),
  transient: say('Run again later, or allow more retries.', '请稍后重新运行，或增加重试次数。'),
}
const CHECK_REQUEST = say('Check the method, the parameters and the body.', '请检查请求方法、参数和请求体。')

export const isSuccess = ({ status }: Answer): boolean => status >= 200 && status < 300

export function isWebPage({ body }: Answer): boolean {
  return /^\s*(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body|script|meta)\b/is.test(body.toString('utf8', 0, 1_024))
}

/** `subject` says what was asked for, as in `page 2 of "users"`. */
export function statusError(api: Api, answer: Answer, subject: Localized, code?: ProblemCode): PenstockError {
  const { status, url, body } = answer
  const words = isWebPage(answer) ? '' : api.quote(body.toString('utf8', 0, 65_536))
  const said = `${status} ${STATUS_CODES[status] ?? ''}`.trim() + (words && `: ${words}`)
  const usual = codeOfStatus(status)
  let remedy = REMEDIES[usual] ?? CHECK_REQUEST
  if (status >= 300 && status < 400)
    remedy = say('Give the address that it leads to.', '请直接使用重定向后的最终地址。')
  else if (!api.isOwn(url)) {
    remedy = say(
      `${api.base.origin} redirected there, and the connection’s secrets go to no other origin. If it needs them, make it the address.`,
      `该请求由 ${api.base.origin} 重定向而来，数据源的机密信息不会发送给其他来源。如需发送，请将其设为数据源地址。`,
    )
  }
  const message = say(
    `${url.origin} answered ${subject.en} with ${said}.`,
    `${url.origin} 对${subject.zh}返回了 ${said}。`,
  )
  return new PenstockError(code ?? usual, message, remedy)
}

export function webPageError({ url }: Answer, subject: Localized): PenstockError {
  return new PenstockError(
    'server',
    say(
      `${url.origin} answered ${subject.en} with a web page, not JSON.`,
      `${url.origin} 对${subject.zh}返回了网页，而不是 JSON。`,
    ),
    say(
      'It may be a sign-in page. Check the token, and that the address and path are those of the API.',
      '这可能是登录页面。请检查令牌，并确认地址和路径指向的是 API。',
    ),
  )
}

/** The short members of a reply's outer object, as JSON text. */
export function outerMembers(document: JsonDocument): ReadonlyMap<string, string> {
  const [root] = document.roots
  const members = root && document.roots.length === 1 ? [...document.members(root)] : []
  return new Map(members.map(([key, [start, end]]) => [key, document.text([start, Math.min(end, start + 32_768)])]))
}

const NOTHING = /^(?:null|false|0|""|"0+"|"(?:ok|success|none)"|\[\s*\]|\{\s*\})$/i

function isFault(key: string, json: string): boolean {
  if (/^(?:ok|success)$/i.test(key)) return json === 'false'
  if (/^(?:errors?|err_?code|error_?code|errno)$/i.test(key)) return !NOTHING.test(json)
  return /^status$/i.test(key) && /^"(?:error|fail|failed|failure)"$/i.test(json)
}

/**
 * What an outer object says, if it says that the request failed. A `code` beside a message means so unless it is 0,
 * 2xx, or `goodCode`.
 */
export function reportedFault(members: ReadonlyMap<string, string>, goodCode?: string): string | undefined {
  const messages = [...members].filter(([key]) => /^(?:err(?:or)?_?)?(?:msg|message)$/i.test(key))
  const isBadCode = (key: string, json: string): boolean =>
    key === 'code' &&
    messages.length > 0 &&
    json !== goodCode &&
    /^"?-?\d+"?$/.test(json) &&
    !/^"?(?:0+|2\d\d)"?$/.test(json)
  const faults = [...members].filter(([key, json]) => isFault(key, json) || isBadCode(key, json))
  return faults.length > 0 ? [...faults, ...messages].map(([key, json]) => `${key}: ${json}`).join(', ') : undefined
}

export function reportedError(api: Api, fault: string, subject: Localized, remedy = CHECK_REQUEST): PenstockError {
  const [{ origin }, said] = [api.base, api.quote(fault)]
  return new PenstockError(
    'server',
    say(`${origin} answered ${subject.en} with an error: ${said}.`, `${origin} 对${subject.zh}返回了错误：${said}。`),
    remedy,
  )
}
