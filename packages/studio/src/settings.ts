import { availableParallelism } from 'node:os'
import { delimiter, isAbsolute, join, resolve } from 'node:path'
import { parseOrThrow, type FileAccess } from '@penstock/core'
import * as z from 'zod'
import { LOG_LEVELS } from './log.ts'

export const DEFAULT_GROUP = 'default'

export interface Settings {
  readonly databaseUrl: string
  /** Without it, the queues live in Postgres. */
  readonly redisUrl?: string
  readonly secretKey: string
  /** How long a worker may stay silent before it counts as lost. */
  readonly leaseMs: number
  /** Runs that one worker takes at once. */
  readonly concurrency: number
  /** Tasks of pool runs that it takes at once, besides those. */
  readonly taskSlots: number
  readonly fileAccess: FileAccess
  readonly maxUploadBytes: number
  /** Lets Prometheus read `/api/metrics`. */
  readonly metricsToken?: string
}

export type Environment = Readonly<Record<string, string | undefined>>

const variables = z.object({
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, { error: 'write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE' }),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: 'write it as redis://HOST:PORT' }).optional(),
  PENSTOCK_SECRET_KEY: z.string().min(32, { error: 'use at least 32 random characters' }),
  PENSTOCK_LEASE_SECONDS: z.coerce.number().min(1).max(3_600).default(20),
  PENSTOCK_WORKER_CONCURRENCY: z.coerce.number().int().min(1).max(64).default(4),
  PENSTOCK_WORKER_TASKS: z.coerce
    .number()
    .int()
    .min(1)
    .max(64)
    .default(Math.min(Math.max(availableParallelism(), 2), 8)),
  PENSTOCK_METRICS_TOKEN: z.string().trim().min(32, { error: 'use at least 32 random characters' }).optional(),
  PENSTOCK_LOG_LEVEL: z.enum(LOG_LEVELS).optional(),
  PENSTOCK_DATA_DIR: z.string().optional(),
  PENSTOCK_FILE_ROOTS: z
    .string()
    .transform((list) => list.split(delimiter).filter(Boolean))
    .refine((roots) => roots.every(isAbsolute), { error: `list absolute folders, with "${delimiter}" between them` })
    .optional(),
  PENSTOCK_MAX_UPLOAD_MB: z.coerce.number().int().min(1).max(1_048_576).default(2_048),
})

/** An empty variable counts as unset. */
export function readSettings(environment: Environment): Settings {
  const values = parseOrThrow(variables, Object.fromEntries(Object.entries(environment).filter(([, value]) => value)))
  const dataDirs = values.PENSTOCK_DATA_DIR ? [resolve(values.PENSTOCK_DATA_DIR)] : []
  return {
    databaseUrl: values.DATABASE_URL,
    redisUrl: values.REDIS_URL,
    secretKey: values.PENSTOCK_SECRET_KEY,
    leaseMs: Math.round(values.PENSTOCK_LEASE_SECONDS * 1_000),
    concurrency: values.PENSTOCK_WORKER_CONCURRENCY,
    taskSlots: values.PENSTOCK_WORKER_TASKS,
    fileAccess: { roots: values.PENSTOCK_FILE_ROOTS ?? dataDirs.map((dir) => join(dir, 'files')), denied: dataDirs },
    metricsToken: values.PENSTOCK_METRICS_TOKEN,
    maxUploadBytes: values.PENSTOCK_MAX_UPLOAD_MB * 2 ** 20,
  }
}
