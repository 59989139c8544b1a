import { PenstockError, say, type Problem } from '@penstock/core'
import {
  API_ROOT,
  operations,
  type ErrorReply,
  type Input,
  type Operation,
  type OperationName,
  type Output,
} from './contract.ts'

export class ApiError extends PenstockError {
  /** The HTTP status; 0 when no reply came. */
  readonly status: number
  /** Set when a write was stale: the job's current revision. */
  readonly revision?: number

  constructor(status: number, { code, message, remedy }: Problem, revision?: number) {
    super(code, message, remedy)
    this.status = status
    this.revision = revision
  }
}

interface Cancellable {
  readonly signal?: AbortSignal
}

/** One method per operation, as in `client.getRun({ params: { id }, query: { since } })`. */
export type Client = {
  readonly [Name in OperationName]: object extends Input<Name>
    ? (input?: Input<Name> & Cancellable) => Promise<Output<Name>>
    : (input: Input<Name> & Cancellable) => Promise<Output<Name>>
}

export interface ClientOptions {
  /** Such as `http://127.0.0.1:3000`. A page leaves it out. */
  readonly origin?: string
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>
}

interface AnyInput extends Cancellable {
  readonly params?: Readonly<Record<string, string | number>>
  readonly query?: Readonly<Record<string, string | number | undefined>>
  readonly body?: unknown
  readonly file?: Blob
}

const NO_ANSWER: Problem = {
  code: 'unreachable',
  message: say('The studio did not answer.', 'Penstock 服务没有响应。'),
  remedy: say('Check that it is running, then try again.', '请确认服务正在运行，然后重试。'),
}

function urlOf({ path }: Operation, { params = {}, query = {} }: AnyInput): string {
  const search = new URLSearchParams()
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value))
  const filled = path.replace(/{(\w+)}/g, (_, name: string) => encodeURIComponent(params[name] ?? ''))
  return API_ROOT + filled + (search.size > 0 ? `?${search.toString()}` : '')
}

/** The address of an operation, for one that a browser follows as a link. */
export function pathOf(name: OperationName, input: AnyInput): string {
  return urlOf(operations[name], input)
}

/** Every method rejects with an `ApiError`, or with the signal's reason when it is aborted. */
export function createClient({ origin = '', fetch: send = fetch }: ClientOptions = {}): Client {
  async function call(operation: Operation, input: AnyInput = {}): Promise<unknown> {
    let status = 0
    let reply: unknown
    try {
      const response = await send(origin + urlOf(operation, input), {
        method: operation.method,
        signal: input.signal,
        ...(operation.upload && { headers: { 'content-type': 'application/octet-stream' }, body: input.file }),
        ...(operation.body && {
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify(input.body ?? {}),
        }),
      })
      status = response.status
      reply = await response.json()
      if (response.ok) return reply
    } catch {
      input.signal?.throwIfAborted()
    }
    const failure = reply as Partial<ErrorReply> | undefined
    throw new ApiError(status, failure?.error?.code ? failure.error : NO_ANSWER, failure?.revision)
  }

  const methods = Object.entries(operations).map(([name, operation]) => [
    name,
    (input?: AnyInput) => call(operation, input),
  ])
  return Object.fromEntries(methods) as Client
}
