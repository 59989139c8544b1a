import { PenstockError } from '@penstock/core'
import { problemLine } from '../runs/write.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import type { Studio } from '../studio.ts'
import type { Attempt } from '../worker/attempt.ts'
import type { RunJob } from '../worker/execute-run.ts'
import { patiently } from '../worker/patiently.ts'
import type { WorkerIdentity } from '../worker/registry.ts'
import { hasLocalFiles, requireOneDisk } from './local-files.ts'
import { RunPool } from './run-pool.ts'

/** `runJob` in the job's deployment mode, unless that would scatter its local files. */
export function deployed(studio: Studio, worker: WorkerIdentity, attempt: Attempt, runJob: RunJob): RunJob {
  return async (request, host) => {
    const { deployment, workerGroup: group = DEFAULT_GROUP } = request.document.settings
    const isLocal = hasLocalFiles(Object.values(request.connections))
    try {
      if (isLocal) await patiently(studio, () => requireOneDisk(studio.db, group === DEFAULT_GROUP ? undefined : group))
    } catch (error) {
      if (!(error instanceof PenstockError)) throw error
      host.onEvent({ kind: 'log', ...problemLine(error.problem) })
      return { status: 'failed', seconds: 0, resumed: false, tables: [], error: error.problem }
    }
    if (deployment !== 'pool') return runJob(request, host)
    const reach = { group, coordinator: worker.id, disk: isLocal ? worker.disk : undefined }
    await using pool = new RunPool(studio, attempt, reach)
    return await runJob(request, { ...host, pool })
  }
}
