export { dryRun, inspect, type Inspector, type PlannedTable } from './inspect.ts'
export type { Connectors } from './plan/endpoints.ts'
export { runJob } from './run/run-job.ts'
export { runTask, type Task, type TaskHost } from './run/task.ts'
