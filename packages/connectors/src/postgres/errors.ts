import { PenstockError } from '@penstock/core'
import pg from 'pg'
import { connectionLost, driverMessage, unreachable } from '../sql/network.ts'
import type { ServerOptions } from '../sql/options.ts'
import { serverError, type ServerFault } from '../sql/server-errors.ts'

const MAX_DETAIL = 300

/** By SQLSTATE, then by its class. */
const FAULTS: Readonly<Record<string, ServerFault>> = {
  '08': 'transient',
  '0A': 'sql',
  '21': 'sql',
  '22': 'value',
  '23': 'value',
  '23505': 'duplicate',
  '25006': 'denied',
  '28': 'login',
  '3D000': 'no-database',
  '3F000': 'no-table',
  '40': 'transient',
  '42': 'sql',
  '42501': 'denied',
  '42P01': 'no-table',
  '53100': 'full',
  '53300': 'transient',
  '55P03': 'transient',
  '57P01': 'transient',
  '57P02': 'transient',
  '57P03': 'transient',
}

function faultOf({ code = '', schema, routine }: pg.DatabaseError, reading: boolean): ServerFault {
  // Two sessions chose the same name for a new object at the same moment.
  if ((code === '23505' && schema === 'pg_catalog') || (code === '42710' && routine === 'TypeCreate'))
    return 'transient'
  const fault = FAULTS[code] ?? FAULTS[code.slice(0, 2)] ?? 'other'
  return reading && (fault === 'value' || code === '25006') ? 'sql' : fault
}

function fromServer(options: ServerOptions, error: pg.DatabaseError, reading: boolean): PenstockError {
  const [, line, column] = /^COPY .*?, line (\d+)(?:, column (.+?)(?::|$))?/m.exec(error.where ?? '') ?? []
  const place = [column && `column "${column}"`, error.detail?.replace(/\.$/, '') ?? (line && `row ${line}`)]
  const detail = [error.message, ...place].filter(Boolean).map((part) => String(part).slice(0, MAX_DETAIL))
  return serverError(options, faultOf(error, reading), detail.join('; '))
}

export function connectError(options: ServerOptions, error: unknown): PenstockError {
  if (error instanceof PenstockError) return error
  if (error instanceof pg.DatabaseError) return fromServer(options, error, false)
  if (/SASL|password/.test(driverMessage(error))) return serverError(options, 'login', 'it asks for a password')
  return unreachable(options, 'PostgreSQL', error)
}

/** While `reading`, a bad value is a fault of the user's query, not a rejected row. */
export function statementError(options: ServerOptions, error: unknown, connected: boolean, reading: boolean): unknown {
  if (error instanceof pg.DatabaseError) return fromServer(options, error, reading)
  return connected || error instanceof PenstockError ? error : connectionLost(options, driverMessage(error))
}
