// The router, the OpenAPI document and the client all derive from this table. It loads in a browser.
import type * as z from 'zod'
import { alertOperations } from './contract/alerts.ts'
import { connectionOperations } from './contract/connections.ts'
import { fileOperations } from './contract/files.ts'
import { jobFileOperations } from './contract/job-files.ts'
import { jobOperations } from './contract/jobs.ts'
import { runOperations } from './contract/runs.ts'
import { scheduleOperations } from './contract/schedules.ts'
import { sessionOperations } from './contract/session.ts'
import { studioOperations } from './contract/studio.ts'
import { treeOperations } from './contract/tree.ts'
import { upkeepOperations } from './contract/upkeep.ts'
import { workerOperations } from './contract/workers.ts'

export {
  CHANNEL_KINDS,
  DELIVERY_STATUSES,
  EVERY_DAY,
  type AlertChannel,
  type AlertDelivery,
  type AlertRule,
  type ChannelTarget,
  type Deadline,
} from './contract/alerts.ts'
export type { SavedConnection } from './contract/connections.ts'
export type { FileListing, LocalFile } from './contract/files.ts'
export type { ConnectionChoice, ExportedJob, ImportPlan, PlannedConnection } from './contract/job-files.ts'
export {
  MAX_DRAFTS,
  type Draft,
  type DraftSummary,
  type Job,
  type Version,
  type VersionSummary,
} from './contract/jobs.ts'
export { API_ROOT, MAX_BODY_BYTES, type ErrorReply, type Operation } from './contract/operation.ts'
export {
  isActive,
  isFinding,
  RUN_STATUSES,
  RUN_TRIGGERS,
  type LogLine,
  type PortFlow,
  type Run,
  type RunProgress,
  type RunStatus,
  type RunTimeline,
  type RunTotals,
  type RunTrigger,
  type Waiting,
} from './contract/runs.ts'
export {
  LAST_RUNS_SHOWN,
  MAX_BACKFILL_PARALLELISM,
  MAX_BACKFILL_RUNS,
  MAX_UPSTREAM_JOBS,
  MAX_WAITING_RUNS,
  MISSED_POLICIES,
  OVERLAP_POLICIES,
  type Backfill,
  type BackfillPlan,
  type Schedule,
  type ScheduledJob,
} from './contract/schedules.ts'
export { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH, type Session, type User } from './contract/session.ts'
export type { LateJob, Overview, SampleData } from './contract/studio.ts'
export type { TreeNode } from './contract/tree.ts'
export { MAX_RETENTION_DAYS, type Retention, type StudioSettings } from './contract/upkeep.ts'
export type { RunTask, WorkerInfo } from './contract/workers.ts'

export const operationGroups = {
  Session: sessionOperations,
  Connections: connectionOperations,
  Files: fileOperations,
  Tree: treeOperations,
  Jobs: jobOperations,
  'Job files': jobFileOperations,
  Runs: runOperations,
  Schedules: scheduleOperations,
  Workers: workerOperations,
  Alerts: alertOperations,
  Settings: upkeepOperations,
  Studio: studioOperations,
}

export const operations = {
  ...sessionOperations,
  ...connectionOperations,
  ...fileOperations,
  ...treeOperations,
  ...jobOperations,
  ...jobFileOperations,
  ...runOperations,
  ...scheduleOperations,
  ...workerOperations,
  ...alertOperations,
  ...upkeepOperations,
  ...studioOperations,
}

export type OperationName = keyof typeof operations

type Definition<Name extends OperationName> = (typeof operations)[Name]
type Part = 'params' | 'query' | 'body'

type Sent<Name extends OperationName, Key extends Part> =
  Definition<Name> extends Record<Key, infer Schema>
    ? object extends z.input<Schema>
      ? Partial<Record<Key, z.input<Schema>>>
      : Record<Key, z.input<Schema>>
    : object

/** What a caller sends. A part with no required field may be left out. */
export type Input<Name extends OperationName> = Sent<Name, 'params'> &
  Sent<Name, 'query'> &
  Sent<Name, 'body'> &
  (Definition<Name> extends { upload: true } ? { file: Blob } : object)

/** One part of a request after validation, with its defaults filled in. */
export type Parsed<Name extends OperationName, Key extends Part> =
  Definition<Name> extends Record<Key, infer Schema> ? z.output<Schema> : undefined

export type Output<Name extends OperationName> = z.output<Definition<Name>['response']>
