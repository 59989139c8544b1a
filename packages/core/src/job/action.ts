import * as z from 'zod'
import { MAX_TABLES } from './document.ts'

/** Source tables by name; all of them when left out. */
const tables = z.array(z.string().min(1).max(255)).min(1).max(MAX_TABLES).optional()
/** A value of the cursor, as text. A time with no zone is in the job's. */
const cursorValue = z.string().trim().min(1).max(64)

/** What a run does. Every kind is a run, so that it has a log and never overlaps another. */
export const runActionSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('sync'), acceptSchemaChanges: z.boolean().optional() }),
  /** Compares by value. `repair` writes what is missing or different; `deleteExtras` also deletes. */
  z.strictObject({
    kind: z.literal('verify'),
    tables,
    /** Ids of sink nodes; all of them when left out. */
    sinks: tables,
    repair: z.boolean().optional(),
    deleteExtras: z.boolean().optional(),
  }),
  /** Writes the rows in a range of the cursor that the target lacks. The watermark stays. */
  z.strictObject({ kind: z.literal('reload'), tables, from: cursorValue.optional(), through: cursorValue.optional() }),
  /** Reloads the range in which earlier incremental runs rejected rows. */
  z.strictObject({ kind: z.literal('retry-rejected'), tables }),
  /** Forgets the bound, so that the next run reads everything and writes what the target lacks. */
  z.strictObject({ kind: z.literal('reset'), tables }),
  /** Takes over a filled target: the next run starts from its greatest cursor. */
  z.strictObject({ kind: z.literal('adopt'), tables }),
])

export type RunAction = z.output<typeof runActionSchema>
