import { inspect, RunThreads, sendAlert } from '@penstock/runtime'
import type { Studio } from '@penstock/studio'
import { serveQueues, type WorkerOptions } from '@penstock/studio/worker'

/** Serves the studio's queues with the real engine and connectors, until it is stopped or has drained. */
export async function runWorker(
  studio: Studio,
  options: Omit<WorkerOptions, 'runJob' | 'runTask' | 'inspect' | 'sendAlert'>,
): Promise<void> {
  const threads = new RunThreads()
  try {
    await serveQueues(studio, {
      ...options,
      inspect,
      sendAlert,
      runJob: (request, host) => threads.run(request, host),
      runTask: (request, line) => threads.runTask(request, line),
    })
  } finally {
    await threads.close()
  }
}
