import { say, type Locale, type Localized } from './localized.ts'

export type ProblemCode =
  /** A job, option or argument is wrong; nothing was tried. */
  | 'invalid'
  | 'unreachable'
  | 'tls'
  | 'login'
  | 'denied'
  | 'not-found'
  /** The server refused SQL that the user wrote. */
  | 'query'
  /** A file is damaged, or is not what it was taken for. */
  | 'bad-file'
  /** The target cannot hold a row. */
  | 'rejected'
  /** The source's columns changed, and a user must accept that. */
  | 'schema-change'
  /** Verification found that source and target differ. */
  | 'differences'
  /** Another run holds the job or the table. */
  | 'busy'
  /** A later attempt took the work over. */
  | 'fenced'
  /** A dropped connection, deadlock or restart: the same call may work later. */
  | 'transient'
  | 'unknown-outcome'
  /** A run outlasted its job's timeout. */
  | 'timeout'
  | 'stopped'
  | 'server'
  | 'internal'

/** Where in a job a fault lies. */
export interface Place {
  readonly node: string
  /** For a fault of an edge: its place among the job's edges. */
  readonly edge?: number
  /** The path to a setting, from the node. */
  readonly path?: readonly (string | number)[]
  /** Within that setting's text, in UTF-16 units. */
  readonly offset?: number
  readonly length?: number
}

/** A failure as plain JSON: what happened and where, then what to do. */
export interface Problem {
  readonly code: ProblemCode
  readonly message: Localized
  readonly remedy?: Localized
  readonly at?: Place
}

export class PenstockError extends Error {
  override readonly name = 'PenstockError'
  readonly problem: Problem

  constructor(code: ProblemCode, message: Localized, remedy?: Localized, at?: Place) {
    super(problemText({ code, message, remedy }, 'en'))
    this.problem = { code, message, ...(remedy && { remedy }), ...(at && { at }) }
  }

  static from({ code, message, remedy, at }: Problem): PenstockError {
    return new PenstockError(code, message, remedy, at)
  }
}

export function problemText({ message, remedy }: Problem, locale: Locale): string {
  return remedy ? `${message[locale]} ${remedy[locale]}` : message[locale]
}

export function toProblem(error: unknown): Problem {
  if (error instanceof PenstockError) return error.problem
  if (error instanceof Error && error.name === 'AbortError') {
    return { code: 'stopped', message: say('The run was stopped.', '运行已停止。') }
  }
  const detail = error instanceof Error ? error.message : String(error)
  return {
    code: 'internal',
    message: say(`Penstock met an unexpected error: ${detail}`, `Penstock 遇到意外错误：${detail}`),
    remedy: say('Try again, and report it if it repeats.', '请重试；如果再次出现，请反馈此问题。'),
  }
}

export function hasCode(error: unknown, ...codes: readonly ProblemCode[]): error is PenstockError {
  return error instanceof PenstockError && codes.includes(error.problem.code)
}
