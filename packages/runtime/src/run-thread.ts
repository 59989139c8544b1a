// The entry of a thread that runs one job. The state store stays with the parent, which answers its calls.
import { parentPort } from 'node:worker_threads'
import { loadConnectors } from '@penstock/connectors'
import { PenstockError, say, type RunHost, type StateStore } from '@penstock/core'
import { stopQueries } from '@penstock/engine'
import { runJob } from './engine.ts'
import type { FromThread, ToThread } from './thread-messages.ts'

const port = parentPort!
const send = (message: FromThread): void => port.postMessage(message)
const stop = new AbortController()
const calls: PromiseWithResolvers<unknown>[] = []

function forward<Method extends keyof StateStore>(method: Method): StateStore[Method] {
  const call = (...args: unknown[]): Promise<unknown> => {
    const answer = Promise.withResolvers<unknown>()
    send({ kind: 'store', call: calls.push(answer) - 1, method, args })
    return answer.promise
  }
  return call as StateStore[Method]
}

const store: StateStore = {
  list: forward('list'),
  put: forward('put'),
  remove: forward('remove'),
  keepRejects: forward('keepRejects'),
}

/** A thread that ends inside a call to DuckDB takes the whole process with it. */
function end(finish: () => void): void {
  send({ kind: 'ending' })
  void stopQueries().then(finish)
}

process.once('uncaughtException', (error) => {
  process.on('uncaughtException', () => {})
  end(() => {
    process.removeAllListeners('uncaughtException')
    throw error
  })
})

port.on('message', (message: ToThread) => {
  if (message.kind === 'stop') stop.abort()
  else if (message.kind === 'end') end(() => process.exit())
  else if (message.kind === 'run') {
    const host: RunHost = { store, signal: stop.signal, onEvent: (event) => send({ kind: 'event', event }) }
    void runJob(message.request, host).then((report) => send({ kind: 'report', report }))
  } else if (message.failure === undefined) calls[message.call]?.resolve(message.result)
  else {
    const { failure } = message
    calls[message.call]?.reject(
      new PenstockError(
        'server',
        say(`The run’s state could not be saved: ${failure}`, `无法保存运行状态：${failure}`),
      ),
    )
  }
})

// The thread starts before it is needed, so this costs a run nothing.
await loadConnectors()
