import type { Localized, Problem } from '@penstock/core'
import * as z from 'zod'

export const API_ROOT = '/api/v1'
export const MAX_BODY_BYTES = 16 * 1024 * 1024
export const MAX_NAME_LENGTH = 200

export interface Operation {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  /** Below `API_ROOT`, with a `{name}` for each of `params`. */
  readonly path: string
  readonly summary: string
  /** Answers without a signed-in user. */
  readonly public?: true
  readonly params?: z.ZodObject
  readonly query?: z.ZodObject
  readonly body?: z.ZodType
  /** Its body is the bytes of a file. */
  readonly upload?: true
  readonly response: z.ZodType
}

export type Operations = Readonly<Record<string, Operation>>

/** A reply part whose type `@penstock/core` defines. Replies are not parsed, so it only types and describes. */
export function coreType<Type>(description: string): z.ZodType<Type> {
  return z.custom<Type>().meta({ type: 'object', description })
}

export const localized = z.object({ en: z.string(), zh: z.string() }) satisfies z.ZodType<Localized>
export const problem = coreType<Problem>('A failure: `code`, then `message` and an optional `remedy`, each `{en, zh}`.')

/** The body of every reply whose status is not 200. */
export const errorReply = z.object({
  error: problem,
  revision: z.int().optional().describe("With a stale write (409): the job's current revision."),
})
export type ErrorReply = z.output<typeof errorReply>

export const plainText = z.string().regex(/^[^\p{Cc}\p{Cs}]*$/u, { error: 'remove the control characters' })
export const id = plainText.min(1).max(64)
export const byId = z.object({ id })
export const displayName = plainText.trim().min(1).max(MAX_NAME_LENGTH)
export const time = z.iso.datetime()
export const givenTime = z.iso
  .datetime({ offset: true })
  .refine((text) => text >= '1000' && text < '9999', { error: 'use a year from 1000 to 9998' })
export const done = z.object({ ok: z.literal(true) })

const MAX_COUNTER = 2 ** 31 - 1
export const counter = z.int().min(0).max(MAX_COUNTER)
/** A whole number that arrives as text, in a path or a query string. */
export const counterInUrl = z.coerce.number<number>().int().min(0).max(MAX_COUNTER)
