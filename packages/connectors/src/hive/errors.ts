import type { PenstockError } from '@penstock/core'
import type { ServerOptions } from '../sql/options.ts'
import { serverError, type ServerFault } from '../sql/server-errors.ts'

const MAX_DETAIL = 600

/** In order. Hive gives most faults no code of their own, so they are told by the Java exception that it names. */
const FAULTS: readonly (readonly [ServerFault, RegExp])[] = [
  [
    'denied',
    /AccessControlException|AuthorizationException|Permission denied|Cannot modify \S+ at runtime|statement specific settings/,
  ],
  ['no-database', /Database does not exist|Database \S+ (?:does not exist|not found)/i],
  ['no-table', /Table not found|NoSuchObjectException|Partition not found/],
  ['full', /No space left|DSQuotaExceeded/],
  [
    'transient',
    /Invalid (?:Session|Operation)Handle|TTransportException|ConnectException|SocketTimeout|LockException|SafeModeException|deadlock|lock could not be obtained|background threadpool/i,
  ],
  ['sql', /ParseException|SemanticException|NoViableAlt/],
]

/** What happened, without Java's stack and the names of its classes. */
export function plainMessage(message: string): string {
  const [first = ''] = message.split(/\n\s*(?:at |Caused by:)/)
  const plain = first
    .replace(/Error while (?:compiling|processing) statement: |FAILED: |; Query ID: \S+/g, '')
    .replace(/Execution Error, return code \d+ from [\w.]+?\.(?: |$)/, '')
    .replace(/\b(?:\w+\.)*\w+Exception\(message:(.*?)\)?$/s, '$1')
    .replace(/\b(?:\w+\.)*\w+Exception:? (?:\[Error \d+\]: )?/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '')
  return (plain || first.trim() || 'an error with no message').slice(0, MAX_DETAIL)
}

export function hiveError(options: ServerOptions, message: string): PenstockError {
  const [fault = 'other'] = FAULTS.find(([, pattern]) => pattern.test(message)) ?? []
  return serverError(options, fault, plainMessage(message))
}
