// Stands between a run and every store, to stop it or fail it at a chosen change.
import { AsyncLocalStorage } from 'node:async_hooks'
import { LocalStorage } from '../../../../connectors/src/storage/local.ts'
import { S3Storage } from '../../../../connectors/src/storage/s3.ts'
import type { FileOutput, Storage } from '../../../../connectors/src/storage/storage.ts'
import { WebHdfsStorage } from '../../../../connectors/src/storage/webhdfs.ts'

export interface Call {
  readonly name: string
  readonly paths: readonly string[]
  readonly storage: Storage
  /** Its number among the run's changes, from 0. Left out for a call that only looks. */
  readonly change?: number
}

/** `proceed` makes the call. */
export type Interceptor = (call: Call, proceed: () => Promise<unknown>) => Promise<unknown>

const LOOKS = ['list', 'stat', 'read']
const CHANGES = ['createIfAbsent', 'move', 'remove', 'removeIfEmpty', 'makeFolder']

const current = new AsyncLocalStorage<StorageTap>()

type Method = (this: Storage, ...given: unknown[]) => Promise<unknown>

for (const { prototype } of [LocalStorage, WebHdfsStorage, S3Storage]) {
  const methods = prototype as unknown as Record<string, Method>
  for (const name of [...LOOKS, ...CHANGES, 'create']) {
    const original = methods[name]!
    methods[name] = async function (...given) {
      const tap = current.getStore()
      if (!tap) return original.apply(this, given)
      const paths = given.filter((path) => typeof path === 'string')
      // A store's calls to itself are part of the one call.
      const pass = (step: string, work: () => Promise<unknown>) => tap.pass(step, paths, this, () => current.exit(work))
      const result = await pass(name, () => original.apply(this, given))
      if (name !== 'create') return result
      const output = result as FileOutput
      return {
        write: (bytes: Uint8Array) => output.write(bytes),
        end: () => pass('end', () => output.end()),
        abort: () => output.abort(),
      }
    }
  }
  const { stream } = prototype
  prototype.stream = function (this: Storage, path: string, start?: number) {
    current.getStore()?.calls.push({ name: 'stream', paths: [path], storage: this })
    return stream.call(this, path, start)
  } as typeof stream
}

export class StorageTap {
  readonly calls: Call[] = []
  changes = 0
  private readonly intercept: Interceptor

  constructor(intercept: Interceptor = (_, proceed) => proceed()) {
    this.intercept = intercept
  }

  /** Only the calls that `work` brings about pass through it. */
  around<Result>(work: () => Promise<Result>): Promise<Result> {
    return current.run(this, work)
  }

  pass(name: string, paths: string[], storage: Storage, proceed: () => Promise<unknown>): Promise<unknown> {
    const call = { name, paths, storage, change: LOOKS.includes(name) ? undefined : this.changes++ }
    this.calls.push(call)
    return this.intercept(call, proceed)
  }
}

/** Leaves a move as a crash can in S3: copied, and not yet deleted. */
async function copy({ storage, paths: [from, to] }: Call) {
  if (!(await storage.stat(from!))) return
  const output = await storage.create(to!)
  for await (const chunk of storage.stream(from!)) await output.write(chunk)
  await output.end()
}

/** From the first call that `when` picks, the run does nothing more until it is woken. To the store, it has crashed. */
export function freezing(when: (call: Call) => boolean, halfMoves = false) {
  const [frozen, woken] = [Promise.withResolvers<Call>(), Promise.withResolvers<void>()]
  const underWay = new Set<Promise<unknown>>()
  let isFrozen = false
  const tap = new StorageTap(async (call, proceed) => {
    if (!isFrozen && when(call)) {
      isFrozen = true
      await Promise.allSettled(underWay)
      if (halfMoves && call.name === 'move') await current.exit(copy, call)
      frozen.resolve(call)
    }
    if (isFrozen) await woken.promise
    const work = proceed()
    underWay.add(work)
    return work.finally(() => underWay.delete(work))
  })
  return { tap, frozen: frozen.promise, wake: woken.resolve }
}
