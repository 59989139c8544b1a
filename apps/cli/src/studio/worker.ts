import { resolve } from 'node:path'
import { runWorker } from '@penstock/worker'
import { connectAsWorker } from './connect.ts'
import { WORKER_GRACE_MS } from './programs.ts'
import { listenForStop } from './stop-signal.ts'

export interface WorkerOptions {
  readonly group: string
  readonly dataDir: string
}

function giveUpAfterGrace(): void {
  setTimeout(() => {
    console.error('The worker could not stop cleanly. Another worker will take over its runs.')
    process.exit(1)
  }, WORKER_GRACE_MS).unref()
}

/** Serves the studio's queues until Ctrl-C or SIGTERM, until it has drained, or until the `penstock start` that spawned it is gone. */
export async function startWorker({ group, dataDir }: WorkerOptions): Promise<void> {
  await using running = new AsyncDisposableStack()
  const stop = running.use(listenForStop())
  stop.signal.addEventListener('abort', giveUpAfterGrace)
  const drain = new AbortController()
  // Without a listener, a second signal would end the process.
  process.on('SIGUSR2', () => drain.abort())
  drain.signal.addEventListener('abort', () =>
    console.log('Draining: the worker takes nothing new, and exits once its runs and tasks have ended.'),
  )
  if (process.send) {
    if (!process.connected) return
    process.once('disconnect', () => stop.abort())
    process.channel?.unref()
  }

  await runWorker(await connectAsWorker(resolve(dataDir), running), {
    group,
    signal: stop.signal,
    drain,
    onReady: (name) => console.log(`Worker ${name} is serving group "${group}". Press Ctrl-C to stop.`),
  })
}
