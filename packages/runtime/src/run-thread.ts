// The entry of a thread that runs one job, or tasks in turn. The state store and the pool stay with the parent, which
// answers their calls.
import { parentPort } from 'node:worker_threads'
import { loadConnectors } from '@penstock/connectors'
import { PenstockError, say, type RunHost, type StateStore, type TaskLine, type TaskPool } from '@penstock/core'
import { stopQueries } from '@penstock/engine'
import { runJob, runPoolTask } from './engine.ts'
import type { FromThread, Services, ToThread } from './thread-messages.ts'

const port = parentPort!
const send = (message: FromThread): void => port.postMessage(message)
let stop = new AbortController()
const calls = new Map<number, PromiseWithResolvers<unknown>>()
let lastCall = 0

function forward<Method extends keyof Services>(method: Method): Services[Method] {
  const call = (...args: unknown[]): Promise<unknown> => {
    const answer = Promise.withResolvers<unknown>()
    const number = ++lastCall
    calls.set(number, answer)
    send({ kind: 'call', call: number, method, args })
    return answer.promise.finally(() => calls.delete(number))
  }
  return call as Services[Method]
}

const store: StateStore = {
  list: forward('list'),
  put: forward('put'),
  remove: forward('remove'),
  keepRejects: forward('keepRejects'),
}

const pool: TaskPool = {
  slots: forward('slots'),
  submit: forward('submit'),
  next: forward('next'),
  stop: forward('stop'),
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
    const host: RunHost = {
      store,
      pool: message.spreads ? pool : undefined,
      signal: stop.signal,
      onEvent: (event) => send({ kind: 'event', event }),
    }
    void runJob(message.request, host).then((result) => send({ kind: 'result', result }))
  } else if (message.kind === 'task') {
    stop = new AbortController()
    const line: TaskLine = { shared: store, signal: stop.signal, tell: forward('tell') }
    void runPoolTask(message.request, line).then((result) => send({ kind: 'result', result }))
  } else if (message.failure === undefined) calls.get(message.call)?.resolve(message.result)
  else {
    const { failure } = message
    calls
      .get(message.call)
      ?.reject(
        new PenstockError(
          'server',
          say(`The run’s state could not be saved: ${failure}`, `无法保存运行状态：${failure}`),
        ),
      )
  }
})

// The thread starts before it is needed, so this costs a run nothing.
await loadConnectors()
