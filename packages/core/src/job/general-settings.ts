// How the studio runs a job. Each is optional, and a document that leaves one out is stored without it.
import * as z from 'zod'

/** In the order in which workers take runs. */
export const PRIORITIES = ['highest', 'high', 'medium', 'low', 'lowest'] as const
export type Priority = (typeof PRIORITIES)[number]
export const DEFAULT_PRIORITY: Priority = 'medium'

export const TIMEOUT_ACTIONS = ['warn', 'fail', 'warn-and-fail'] as const
export const DEPLOYMENTS = ['worker', 'pool'] as const

export const WORKER_GROUP_NAME = /^[\p{L}\p{N}_-]{1,40}$/u
export const MAX_RETRIES = 100
export const MAX_RETRY_INTERVAL_SECONDS = 86_400
export const MAX_TIMEOUT_SECONDS = 7 * 86_400

export const generalSettings = {
  /** Decides who goes first when workers are short. By default, `medium`. */
  priority: z.enum(PRIORITIES).optional(),
  /** Only this group's workers take the job. With `default`, or none, any worker does. */
  workerGroup: z.string().regex(WORKER_GROUP_NAME, { error: 'use up to 40 letters, digits, - and _' }).optional(),
  /** Further attempts after a failure. Each goes on from the tables that were committed. */
  retry: z
    .strictObject({
      times: z.int().min(0).max(MAX_RETRIES),
      intervalSeconds: z.int().min(0).max(MAX_RETRY_INTERVAL_SECONDS).default(60),
    })
    .optional(),
  /** For each attempt, from when a worker takes it. */
  timeout: z
    .strictObject({
      seconds: z.int().min(1).max(MAX_TIMEOUT_SECONDS),
      action: z.enum(TIMEOUT_ACTIONS).default('warn'),
    })
    .optional(),
  /** For the whole run, as it reads. */
  rateLimit: z
    .strictObject({ rowsPerSecond: z.int().min(1).optional(), bytesPerSecond: z.int().min(1).optional() })
    .optional(),
  /** `pool` spreads a run's tables and splits over its group's workers. By default one worker does it all. */
  deployment: z.enum(DEPLOYMENTS).optional(),
}
