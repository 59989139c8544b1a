import type { Studio } from '../studio.ts'
import { sendHeartbeat, type WorkerIdentity } from './registry.ts'

/** Gives what sends one heartbeat with this process's load. `drain` is told to the studio, and obeys it. */
export function heartbeatOf(studio: Studio, worker: WorkerIdentity, drain: AbortController): () => Promise<void> {
  let [usedBefore, timeBefore] = [process.cpuUsage(), performance.now()]
  return async () => {
    const { user, system } = process.cpuUsage(usedBefore)
    const milliseconds = performance.now() - timeBefore
    ;[usedBefore, timeBefore] = [process.cpuUsage(), performance.now()]
    const cpuPercent = milliseconds < 100 ? 0 : Math.round((user + system) / 10 / milliseconds)
    const memoryMb = Math.round(process.memoryUsage.rss() / 2 ** 20)
    const { draining } = await sendHeartbeat(studio, worker, { draining: drain.signal.aborted, cpuPercent, memoryMb })
    if (draining) drain.abort()
  }
}
