import type * as z from 'zod'
import { PenstockError } from './errors.ts'
import { say } from './localized.ts'

/** Parses `value`, or throws an `invalid` error that gives the path of each fault. It never quotes a value. */
export function parseOrThrow<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.map(String).join('.')}: ${message}` : message))
    .join('; ')
  throw new PenstockError('invalid', say(`Invalid settings. ${faults}.`, `配置无效。${faults}。`))
}
