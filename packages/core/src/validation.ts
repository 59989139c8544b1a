import type * as z from 'zod'
import { PenstockError } from './errors.ts'
import { say } from './localized.ts'

/** Gives the path of each fault. It never quotes a value. */
export function invalidSettings({ issues }: z.ZodError): PenstockError {
  const faults = issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.map(String).join('.')}: ${message}` : message))
    .join('; ')
  return new PenstockError('invalid', say(`Invalid settings. ${faults}.`, `配置无效。${faults}。`))
}

export function parseOrThrow<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  throw invalidSettings(result.error)
}

/** For unknown keys, it leads to the first. */
export function issuePath(issue: z.core.$ZodIssue): (string | number)[] {
  const path = issue.path.filter((key) => typeof key !== 'symbol')
  return issue.code === 'unrecognized_keys' ? [...path, ...issue.keys.slice(0, 1)] : path
}
