import { parseOrThrow, PenstockError, say, type Problem, type ProblemCode } from '@penstock/core'
import { logFault } from '../log.ts'
import { Refusal } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { answerMetrics, hasMetricsToken } from '../upkeep/metrics.ts'
import { Sessions, type Cookies } from '../users/sessions.ts'
import { API_ROOT, MAX_BODY_BYTES, type ErrorReply } from './contract.ts'
import { createHandlers } from './handlers.ts'
import { checkHealth } from './health.ts'
import { openApiDocument } from './openapi.ts'
import { isHttps, readJsonBody, refuseCrossSiteWrite } from './request.ts'
import { findRoute } from './routes.ts'

/** Answers everything under `/api`, and never rejects. */
export type Api = (request: Request) => Promise<Response>

interface Reply {
  readonly status: number
  readonly body: unknown
}

const MAX_PUBLIC_BODY_BYTES = 16 * 1024
const STATUSES: Partial<Record<ProblemCode, number>> = { invalid: 400, denied: 403, 'not-found': 404, busy: 409 }

const NOT_SIGNED_IN: Problem = {
  code: 'login',
  message: say('You are not signed in.', '你尚未登录。'),
  remedy: say('Sign in, then try again.', '请登录后重试。'),
}

const NO_METRICS_TOKEN: Problem = {
  code: 'login',
  message: say('Metrics need a token or a signed-in user.', '读取指标需要令牌或已登录的用户。'),
  remedy: say(
    'Set PENSTOCK_METRICS_TOKEN for the studio, and send it as "Authorization: Bearer TOKEN".',
    '请为 Penstock 设置 PENSTOCK_METRICS_TOKEN，并以“Authorization: Bearer 令牌”发送。',
  ),
}

// The cause stays in the server's output: it can name things that a caller must not see.
const UNEXPECTED: Problem = {
  code: 'internal',
  message: say('The studio could not answer the request.', 'Penstock 无法处理该请求。'),
  remedy: say(
    "Try again. If it repeats, the studio's output has the cause, and /api/health shows whether its database and queue are up.",
    '请重试。如果再次出现，可在服务输出中查看原因，并通过 /api/health 检查数据库和队列是否正常。',
  ),
}

function failure(error: unknown): Reply & { readonly body: ErrorReply } {
  if (error instanceof Refusal)
    return { status: error.status, body: { error: error.problem, revision: error.revision } }
  if (error instanceof PenstockError)
    return { status: STATUSES[error.problem.code] ?? 500, body: { error: error.problem } }
  logFault('answer a request', error)
  return { status: 500, body: { error: UNEXPECTED } }
}

export function createApi(studio: Studio): Api {
  const sessions = new Sessions(studio)
  const handlers = createHandlers(studio, sessions)

  async function answer(request: Request, cookies: Cookies): Promise<Reply> {
    const { pathname, searchParams } = new URL(request.url)
    if (pathname === '/api/health') {
      const health = await checkHealth(studio)
      return { status: health.ok ? 200 : 503, body: health }
    }
    refuseCrossSiteWrite(request)
    const user = await sessions.currentUser(cookies)
    if (pathname === '/api/metrics') {
      if (!user && !hasMetricsToken(studio, request)) throw new Refusal(401, NO_METRICS_TOKEN)
      return { status: 200, body: await answerMetrics(studio) }
    }
    if (pathname === `${API_ROOT}/openapi.json`) {
      if (!user) throw new Refusal(401, NOT_SIGNED_IN)
      return { status: 200, body: openApiDocument(sessions.cookieName) }
    }

    const { name, operation, params } = findRoute(request.method, pathname)
    if (!user && !operation.public) throw new Refusal(401, NOT_SIGNED_IN)
    const maxBytes = operation.public ? MAX_PUBLIC_BODY_BYTES : MAX_BODY_BYTES
    // The contract ties each handler to the schemas that parse its call.
    const handle = handlers[name] as (call: object) => Promise<unknown>
    const body = await handle({
      user,
      cookies,
      request,
      params: operation.params && parseOrThrow(operation.params, params),
      query: operation.query && parseOrThrow(operation.query, Object.fromEntries(searchParams)),
      body: operation.body && parseOrThrow(operation.body, await readJsonBody(request, maxBytes)),
    })
    return { status: 200, body }
  }

  return async (request) => {
    const cookies: Cookies = { headers: request.headers, toSet: [] }
    const { status, body } = await answer(request, cookies).catch(failure)
    if (body instanceof Response) return body
    const headers = new Headers({ 'cache-control': 'no-store' })
    for (const cookie of cookies.toSet) headers.append('set-cookie', isHttps(request) ? `${cookie}; Secure` : cookie)
    return Response.json(body, { status, headers })
  }
}
