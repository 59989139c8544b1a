import { PenstockError, say, type Localized } from '@penstock/core'
import { TOO_LONG } from './growth.ts'

/** In UTF-16 units. */
export interface Span {
  readonly offset?: number
  readonly length?: number
}

/** A fault in a query, or in a value that it met. */
export class SqlError extends PenstockError implements Span {
  /** DuckDB's own words. */
  readonly detail: string
  /** The query is sound, and would have run without some row. */
  readonly isAboutValue: boolean
  readonly offset?: number
  readonly length?: number

  constructor(
    message: Localized,
    remedy: Localized | undefined,
    facts: Span & { readonly detail?: string; readonly isAboutValue?: boolean },
  ) {
    super('query', message, remedy)
    this.detail = facts.detail ?? message.en
    this.isAboutValue = facts.isAboutValue ?? false
    this.offset = facts.offset
    this.length = facts.length
  }
}

/** DuckDB counts bytes of UTF-8. A place outside the text gives no span. */
export function spanIn(sql: string, start: number, bytes: number): Span {
  const encoded = Buffer.from(sql)
  if (!(start >= 0 && start <= encoded.length)) return {}
  return {
    offset: encoded.toString('utf8', 0, start).length,
    length: encoded.toString('utf8', start, start + bytes).length,
  }
}

export function stopped(): PenstockError {
  return new PenstockError('stopped', say('The query was stopped.', '查询已停止。'))
}

/** An error as DuckDB writes it in JSON. */
export interface Report {
  readonly exception_type?: string
  readonly exception_message?: string
  /** `[start,length]`. */
  readonly location?: string
  readonly position?: string
}

const ABOUT_VALUES = new Set(['conversion', 'out of range', 'invalid input', 'divide by zero', 'decimal'])
const ABOUT_THE_ENGINE = new Set(['internal', 'fatal', 'transactioncontext', 'connection', 'unknown'])
const MOST_DETAIL = 600

export function noTemporaryRoom(cause?: unknown): PenstockError {
  const why = cause instanceof Error ? ` (${cause.message})` : ''
  return new PenstockError(
    'server',
    say(`The job has no room for its temporary files${why}.`, `作业没有存放临时文件的空间${why}。`),
    say(
      'Filter the rows first, or set TMPDIR to a writable folder on a larger disk.',
      '请先过滤行，或把 TMPDIR 设为更大磁盘上的可写文件夹。',
    ),
  )
}

function outOfRoom(detail: string): PenstockError {
  if (/max_temp_directory_size|No space left/.test(detail)) return noTemporaryRoom()
  return new SqlError(
    say('The query needs more memory at one time than a run may use.', '该查询一次所需的内存超过了单次运行的上限。'),
    say(
      'Leave out large columns, or gather fewer values into each list or text.',
      '请去掉较大的字段，或减少汇总到单个列表或文本中的值。',
    ),
    { detail },
  )
}

/** `shift` is the number of bytes that stood before `sql` in the statement that ran. */
export function fromReport(report: Report, sql: string, shift = 0): PenstockError {
  const kind = report.exception_type?.toLowerCase() ?? 'unknown'
  const given = (report.exception_message ?? '').trim()
  const whole = given.includes(TOO_LONG) ? TOO_LONG : given
  const detail = whole.length > MOST_DETAIL ? `${whole.slice(0, MOST_DETAIL)}…` : whole
  if (kind === 'interrupt') return stopped()
  if (kind === 'out of memory' || (/No space left/.test(whole) && kind === 'io')) return outOfRoom(whole)
  if (ABOUT_THE_ENGINE.has(kind) || kind === 'io') {
    return new PenstockError(
      'internal',
      say(`DuckDB met an unexpected error: ${detail}`, `DuckDB 遇到意外错误：${detail}`),
      say('Try again, and report it if it repeats.', '请重试；如果再次出现，请反馈此问题。'),
    )
  }
  const [start = Number.NaN, bytes = 0] = (report.location ?? report.position)?.match(/\d+/g)?.map(Number) ?? []
  const isAboutValue = ABOUT_VALUES.has(kind)
  const message = isAboutValue
    ? say(`A value cannot be computed: ${detail}`, `无法计算某个值：${detail}`)
    : say(`The SQL is not valid: ${detail}`, `SQL 无效：${detail}`)
  return new SqlError(message, undefined, { detail, isAboutValue, ...spanIn(sql, start - shift, bytes) })
}

function reportIn(text: string): Report {
  try {
    return JSON.parse(text.slice(text.indexOf('{"'))) as Report
  } catch {
    // An appender's errors are never JSON.
    const isMemory = /could not allocate|failed to (?:pin|allocate|offload)/i.test(text)
    return { exception_type: isMemory ? 'out of memory' : 'io', exception_message: text }
  }
}

export function sortError(error: unknown, sql = '', shift = 0): PenstockError {
  if (error instanceof PenstockError) return error
  return fromReport(reportIn(error instanceof Error ? error.message : String(error)), sql, shift)
}
