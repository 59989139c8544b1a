// What a run leaves in the target and the fail folder. It destroys no file that it finds there.
import { hash } from 'node:crypto'
import { hostname } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { realpath } from 'node:fs/promises'
import type { LocalStorage } from '@penstock/connectors/local-storage'
import { listNames } from '@penstock/core'
import { NOTE_ENDING, type Source } from './sources.ts'

const STAGING = `.penstock-${hash('sha256', hostname()).slice(0, 8)}-`
const COMPARED_BYTES = 4 << 20

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH'
  }
}

export class Folders {
  /** Hidden in the target, so that a finished file gets its name in one step. */
  readonly staging: string
  private readonly storage: LocalStorage
  private readonly target: string
  private readonly failed: string

  constructor(storage: LocalStorage, target: string, failed: string) {
    this.storage = storage
    this.target = target
    this.failed = failed
    this.staging = resolve(target, STAGING + process.pid)
  }

  /** Also clears what killed runs on this machine have left. */
  async open(): Promise<void> {
    for (const folder of (await this.storage.list(resolve(this.target)))?.folders ?? []) {
      const pid = basename(folder).startsWith(STAGING) ? Number(basename(folder).slice(STAGING.length)) : 0
      if (pid > 0 && !isRunning(pid)) await this.storage.remove(folder)
    }
    await this.storage.makeFolder(this.staging)
  }

  close(): Promise<void> {
    return this.storage.remove(this.staging)
  }

  /** Gives the files their names. If one cannot have its name, none keeps it. */
  async publish({ names }: Source, staged: readonly string[]): Promise<{ outputs: string[]; notices: string[] }> {
    const outputs = staged.map((_, i) =>
      join(this.target, `${staged.length === 1 ? names.single : `${names.blocks}_${i + 1}`}.tsfile`),
    )
    const [notices, moves] = [[] as string[], [] as [from: string, to: string][]]
    for (const [i, output] of outputs.entries()) {
      const path = resolve(output)
      if (await this.areSame(staged[i]!, path)) continue
      if (await this.storage.stat(path)) {
        const kept = await this.spareName(output)
        moves.push([path, resolve(kept)])
        notices.push(`${output} had other contents, which are now in ${kept}.`)
      }
      // IoTDB leaves an index beside a file that it has loaded, and would trust it for the new one.
      if (await this.storage.stat(`${path}.resource`))
        moves.push([`${path}.resource`, await this.spareName(`${path}.resource`)])
      moves.push([staged[i]!, path])
    }
    let done = 0
    try {
      for (; done < moves.length; done++)
        if (!(await this.storage.move(...moves[done]!))) throw new Error(`${moves[done]![0]} is gone`)
    } catch (error) {
      for (const [from, to] of moves.slice(0, done).reverse()) await this.storage.move(to, from)
      throw error
    }
    return { outputs, notices }
  }

  /** Files that look like these sources' but are not among `outputs`, as when an earlier run had other blocks. */
  async leftOvers(sources: readonly Source[], outputs: readonly string[]): Promise<string[]> {
    const written = new Set(outputs.map((path) => basename(path)))
    const names = new Set(sources.flatMap(({ names: { single, blocks } }) => [`${single}.tsfile`, `${blocks}_*`]))
    const stale = ((await this.storage.list(resolve(this.target)))?.files ?? [])
      .map(({ path }) => basename(path))
      .filter((name) => !written.has(name) && (names.has(name) || names.has(name.replace(/_\d+\.tsfile$/, '_*'))))
    return stale.length > 0
      ? [`${this.target} also holds files from before, which may repeat these rows: ${listNames(stale)}.`]
      : []
  }

  /** Copies the file to the fail folder, with the reason beside it. Gives the copy's path. */
  async setAside(source: Source, reason: string): Promise<string> {
    const copy = join(this.failed, source.within)
    const path = resolve(copy)
    await this.write(path + NOTE_ENDING, [Buffer.from(`${reason}\n`)])
    if (await this.areSame(source.path, path)) return copy
    if (await this.storage.stat(path)) await this.storage.move(path, await this.spareName(path))
    await this.write(path, this.storage.stream(source.path))
    return copy
  }

  private async write(path: string, chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<void> {
    const draft = resolve(this.failed, `${STAGING}${process.pid}-${hash('sha256', path).slice(0, 16)}`)
    const output = await this.storage.create(draft)
    try {
      for await (const chunk of chunks) await output.write(chunk)
      await output.end()
      await this.storage.move(draft, path)
    } finally {
      await output.abort()
      await this.storage.remove(draft)
    }
  }

  private async spareName(path: string): Promise<string> {
    for (let n = 1; ; n++) if (!(await this.storage.stat(resolve(`${path}.${n}.bak`)))) return `${path}.${n}.bak`
  }

  private async areSame(a: string, b: string): Promise<boolean> {
    const { storage } = this
    const size = (await storage.stat(b))?.size
    if (size === undefined || size !== (await storage.stat(a))?.size) return false
    if ((await realpath(a)) === (await realpath(b))) return true
    for (let at = 0; at < size; at += COMPARED_BYTES) {
      const length = Math.min(COMPARED_BYTES, size - at)
      if (Buffer.compare(await storage.read(a, at, length), await storage.read(b, at, length)) !== 0) return false
    }
    return true
  }
}
