export { Conformer, misfitReason, shortText, type FieldPlan, type PlannedTable } from '@penstock/engine'
export { defaultDataDir } from './data-dir.ts'
export { dryRun, inspect, runJob, runPoolTask } from './engine.ts'
export { RunThreads } from './run-threads.ts'
