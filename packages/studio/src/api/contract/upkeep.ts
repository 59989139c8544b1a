import * as z from 'zod'
import { webAddress } from './alerts.ts'
import type { Operations } from './operation.ts'

export const MAX_RETENTION_DAYS = 3_650
const days = z.int().min(1).max(MAX_RETENTION_DAYS).nullable()

const retention = z
  .strictObject({ runs: days, logs: days, rejectedRows: days })
  .describe('Days after the end of a run. Null sets no limit; a log and rejected rows also go with their run.')
export type Retention = z.output<typeof retention>

const settings = z.strictObject({
  retention,
  studioUrl: webAddress
    .max(300)
    .regex(/^[^?#]*$/, { error: 'leave out ? and #' })
    .nullable()
    .describe('What links in alerts start with. By default, the address at which the first channel was added.'),
})
export type StudioSettings = z.output<typeof settings>

export const upkeepOperations = {
  getSettings: { method: 'GET', path: '/settings', summary: "Read the studio's settings", response: settings },
  updateSettings: {
    method: 'PATCH',
    path: '/settings',
    summary: 'Change how long history is kept, or the address in alerts',
    body: z.strictObject({ retention: retention.optional(), studioUrl: settings.shape.studioUrl.unwrap().optional() }),
    response: settings,
  },
} as const satisfies Operations
