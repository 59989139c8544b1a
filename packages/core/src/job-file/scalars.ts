// Where YAML's reading of a bare word or number is not the one that a job means.
import type { Path } from './faults.ts'

/** Text even where YAML would read 007 or 1.50 as a number. */
const TEXT_KEYS = new Set([
  'constant',
  'password',
  'user',
  'name',
  'label',
  'database',
  'folder',
  'path',
  'value',
  'sheet',
  'nullText',
  'accessKey',
  'secretKey',
])

/** Numbers even when a variable gives them. */
const NUMBER_KEYS = new Set([
  'port',
  'parallelism',
  'splits',
  'rows',
  'ratio',
  'lookback',
  'seconds',
  'days',
  'steps',
  'every',
  'rowsPerFile',
  'skipLines',
  'rowCount',
  'seed',
  'pageSize',
  'batchSize',
])

export function wantsText(path: Path): boolean {
  return TEXT_KEYS.has(path.findLast((part) => typeof part === 'string') ?? '')
}

export function wantsNumber(path: Path): boolean {
  return NUMBER_KEYS.has(String(path.at(-1)))
}

function significantDigits(number: string): string {
  return number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '')
}

/** Options carry users' data, so a number there stays text where a double would change it. */
export function losesDigits(path: Path, source: string, value: number): boolean {
  const within = path.indexOf('options')
  if (within < 0) return false
  if (!Number.isFinite(value)) return true
  if (path.includes('rows', within) || path.includes('choices', within)) return source !== String(value)
  return !/^0[xo]/.test(source) && significantDigits(source) !== significantDigits(String(value))
}
