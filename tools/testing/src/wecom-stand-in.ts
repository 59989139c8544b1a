// A group robot on loopback, written from WeCom's published limits and error codes. No test reaches the real one.
import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { standIn } from './stand-in.ts'

const MAX_TEXT_BYTES = 2_048
const MESSAGES_PER_MINUTE = 20

export interface RobotText {
  readonly content: string
  readonly mentioned_list?: readonly string[]
  readonly mentioned_mobile_list?: readonly string[]
}

/** An error code, or a reply of the test's own making. Undefined leaves the request to the robot. */
export type RobotFault = number | ((response: ServerResponse) => unknown) | undefined

export interface WecomStandIn {
  readonly url: string
  readonly key: string
  readonly connection: { readonly connector: 'wecom'; readonly options: { readonly url: string } }
  /** What the group has seen, and the request that brought each. */
  readonly messages: readonly RobotText[]
  readonly bodies: readonly string[]
  /** Everyone who was called, by a list or by `<@userid>` or `@all` in the text. */
  readonly mentioned: readonly string[]
  /** The code of each answer, 0 for a message that was posted. */
  readonly codes: readonly number[]
  /** When each request came, by `performance.now()`. */
  readonly times: readonly number[]
  /** Asked first about each request, with the number of messages posted so far. */
  fault: (posted: number) => RobotFault | Promise<RobotFault>
  readonly close: () => Promise<void>
}

const isNames = (list: unknown): boolean =>
  list === undefined || (Array.isArray(list) && list.every((name) => typeof name === 'string'))

function textIn(bytes: Buffer): RobotText | number {
  let body: { msgtype?: unknown; text?: Partial<RobotText> }
  try {
    body = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)) as typeof body
  } catch {
    return 40_008
  }
  if (body.msgtype !== 'text') return 40_008
  const { content, mentioned_list, mentioned_mobile_list } = body.text ?? {}
  if (typeof content !== 'string' || !content.trim()) return 44_004
  const isValid = content.isWellFormed() && isNames(mentioned_list) && isNames(mentioned_mobile_list)
  return isValid && Buffer.byteLength(content) <= MAX_TEXT_BYTES ? (body.text as RobotText) : 40_058
}

export async function wecomStandIn({
  key = randomUUID(),
  minute = 60_000,
}: { key?: string; minute?: number } = {}): Promise<WecomStandIn> {
  const seen = {
    messages: [] as RobotText[],
    bodies: [] as string[],
    mentioned: [] as string[],
    codes: [] as number[],
    times: [] as number[],
  }
  const postedAt: number[] = []

  function post(url: URL, bytes: Buffer): number {
    if (url.pathname !== '/cgi-bin/webhook/send' || url.searchParams.get('key') !== key) return 93_000
    const text = textIn(bytes)
    if (typeof text === 'number') return text
    if (performance.now() - (postedAt.at(-MESSAGES_PER_MINUTE) ?? -Infinity) < minute) return 45_009
    postedAt.push(performance.now())
    seen.messages.push(text)
    seen.bodies.push(bytes.toString())
    const inText = text.content.match(/<@[^>]*>|@all\b/g) ?? []
    seen.mentioned.push(...(text.mentioned_list ?? []), ...(text.mentioned_mobile_list ?? []), ...inText)
    return 0
  }

  const server = await standIn(async (request, response) => {
    const bytes = await buffer(request)
    seen.times.push(performance.now())
    const fault = await robot.fault(seen.messages.length)
    if (typeof fault === 'function') return fault(response)
    const errcode = fault ?? (request.method === 'POST' ? post(new URL(request.url!, url), bytes) : 43_002)
    seen.codes.push(errcode)
    // Errors come as HTTP 200. Echoing the key is the worst that an error's text could do.
    const errmsg = errcode === 0 ? 'ok' : `refused, hint: [${request.url}]`
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ errcode, errmsg }))
  })
  const url = `http://${server.host}/cgi-bin/webhook/send?key=${key}`
  const robot: WecomStandIn = {
    ...seen,
    url,
    key,
    connection: { connector: 'wecom', options: { url } },
    fault: () => undefined,
    close: server.close,
  }
  return robot
}
