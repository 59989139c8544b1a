// The status that every call answers with.
import type { PenstockError } from '@penstock/core'
import { serverError, type ServerFault } from '../sql/server-errors.ts'
import type { Struct } from '../thrift/decode.ts'

export interface Node {
  readonly host: string
  readonly port: number
}

export interface Status {
  readonly code: number
  readonly message: string
  /** One for each tablet of a call that wrote several. */
  readonly parts: readonly Status[]
  /** The node that leads what was written. */
  readonly redirect?: Node
  readonly needsRetry: boolean
}

const SUCCESS = 200
/** The write happened, and another node would have been quicker. */
const REDIRECTED = 400
const SEVERAL = 302
const MAX_DETAIL = 600

const FAULTS: readonly (readonly [ServerFault, readonly number[]])[] = [
  ['login', [801, 804, 822]],
  ['denied', [803]],
  ['no-database', [500]],
  ['no-table', [508, 550]],
  ['sql', [205, 509, 616, 700, 701]],
  ['transient', [602, 606, 709, 715, 719, 720, 802, 906]],
]

export function statusOf(status: Struct): Status {
  const node = status.has(4) ? status.struct(4) : undefined
  return {
    code: status.number(1),
    message: status.has(2) ? status.text(2) : '',
    parts: status.has(3) ? status.structs(3).map(statusOf) : [],
    redirect: node && { host: node.text(1), port: node.number(2) },
    needsRetry: status.has(5) && status.bool(5),
  }
}

/** The first part that failed; undefined for a success. */
export function failureIn(status: Status): Status | undefined {
  if (status.code !== SEVERAL || status.parts.length === 0)
    return status.code === SUCCESS || status.code === REDIRECTED ? undefined : status
  return status.parts.map(failureIn).find(Boolean)
}

export function statusError(node: Node, { code, message, needsRetry }: Status): PenstockError {
  const [fault = needsRetry ? 'transient' : 'other'] = FAULTS.find(([, codes]) => codes.includes(code)) ?? []
  const detail = message
    .replace(/\b(?:\w+\.)+\w+Exception: /g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '')
  return serverError(node, fault, `${detail.slice(0, MAX_DETAIL)} (status ${code})`.trim())
}
