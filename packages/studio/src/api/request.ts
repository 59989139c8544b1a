import { PenstockError, say } from '@penstock/core'
import { Refusal } from '../refusal.ts'

/** Browsers say where a request comes from; other clients say nothing, and no other site can make them send a cookie. */
export function refuseCrossSiteWrite({ method, headers, url }: Request): void {
  if (method === 'GET') return
  const site = headers.get('sec-fetch-site')
  const origin = headers.get('origin')
  const host = headers.get('host') ?? new URL(url).host
  if (site ? site === 'same-origin' : origin === null || URL.parse(origin)?.host === host) return
  throw new Refusal(403, {
    code: 'denied',
    message: say('A page of another site may not change anything here.', '不允许其他站点的页面在此进行修改。'),
    remedy: say(
      "Use the studio's own pages. A proxy must pass the Host header on.",
      '请使用 Penstock 自己的页面。反向代理需要转发 Host 请求头。',
    ),
  })
}

export function isHttps({ headers, url }: Request): boolean {
  return url.startsWith('https:') || headers.get('x-forwarded-proto') === 'https'
}

/** The studio's address, as the caller reached it. */
export function originOf(request: Request): string {
  return `${isHttps(request) ? 'https' : 'http'}://${request.headers.get('host') ?? new URL(request.url).host}`
}

function tooLarge(maxBytes: number): Refusal {
  const limit = maxBytes >= 2 ** 20 ? `${maxBytes / 2 ** 20} MiB` : `${maxBytes / 2 ** 10} KiB`
  return new Refusal(413, {
    code: 'invalid',
    message: say(`The request is larger than ${limit}.`, `请求超过了 ${limit}。`),
    remedy: say('Send less; a very large job can be split in two.', '请减少内容；过大的作业可以拆分。'),
  })
}

/** No body counts as `{}`. */
export async function readJsonBody({ headers, body }: Request, maxBytes: number): Promise<unknown> {
  if (Number(headers.get('content-length')) > maxBytes) throw tooLarge(maxBytes)
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length
    if (size > maxBytes) throw tooLarge(maxBytes)
    chunks.push(chunk)
  }
  if (size === 0) return {}

  const remedy = say(
    'Send JSON, with Content-Type: application/json.',
    '请发送 JSON，并设置 Content-Type: application/json。',
  )
  if (!/^application\/json\s*(;|$)/i.test(headers.get('content-type') ?? '')) {
    throw new Refusal(415, {
      code: 'invalid',
      message: say('The request is not marked as JSON.', '请求未标记为 JSON。'),
      remedy,
    })
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString())
  } catch {
    // The parser's own message quotes the text, which may hold a password.
    throw new PenstockError('invalid', say('The request is not valid JSON.', '请求不是有效的 JSON。'), remedy)
  }
}
