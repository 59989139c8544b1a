import { randomUUID } from 'node:crypto'
import { constants, type Stats } from 'node:fs'
import { link, lstat, mkdir, open, readdir, rename, rm, rmdir, stat, type FileHandle } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { hasCode, type ConnectorContext } from '@penstock/core'
import { stoppedError } from '../sql/pool.ts'
import { Confinement } from './confine.ts'
import { endsEarly, noSuchFile } from './errors.ts'
import { hasErrno, ignoring, localError } from './local-errors.ts'
import { childOf, inNameOrder } from './paths.ts'
import type { FileOutput, Listing, Storage, StoredFile } from './storage.ts'

const CHUNK_BYTES = 1 << 20
const absent = ignoring('ENOENT', 'ENOTDIR', 'ELOOP')

type Context = Pick<ConnectorContext, 'signal' | 'fileAccess'>

/** This machine's disks. Every call is held to the context's `fileAccess`. */
export class LocalStorage implements Storage {
  readonly #context: Context
  #confinement: Promise<Confinement> | undefined

  constructor(context: Context) {
    this.#context = context
  }

  urlOf(path: string): string {
    return path
  }

  list(folder: string): Promise<Listing | undefined> {
    return this.#at(folder, async (reach) => {
      const real = await reach.target(folder)
      const entries = await readdir(real, { withFileTypes: true }).catch(absent)
      if (!entries) return undefined
      const files: StoredFile[] = []
      const folders: string[] = []
      await Promise.all(
        entries.map(async (entry) => {
          const [path, own] = [childOf(folder, entry.name), join(real, entry.name)]
          const target = entry.isSymbolicLink() ? await reach.target(own).catch(unlessDenied) : own
          if (target === undefined || !reach.reaches(target)) return
          const found = await stat(target).catch(absent)
          if (found?.isFile()) files.push(storedFile(path, found))
          else if (found?.isDirectory() && !(entry.isSymbolicLink() && (await leadsBack(folder, found)))) {
            folders.push(path)
          }
        }),
      )
      return inNameOrder(files, folders)
    })
  }

  stat(path: string): Promise<StoredFile | undefined> {
    return this.#at(path, async (reach) => {
      const found = await stat(await reach.target(path)).catch(absent)
      return found?.isFile() ? storedFile(path, found) : undefined
    })
  }

  async read(path: string, start: number, length: number): Promise<Uint8Array> {
    const { file, size } = await this.#openToRead(path)
    try {
      if (length > 0 && start + length > size) throw endsEarly(path, start + length)
      const bytes = await this.#at(path, () => readUpTo(file, start, length))
      if (bytes.length < length) throw endsEarly(path, start + length)
      return bytes
    } finally {
      await file.close()
    }
  }

  async *stream(path: string, start = 0): AsyncGenerator<Uint8Array> {
    const { file, size } = await this.#openToRead(path)
    const chunkAt = async (at: number): Promise<Uint8Array> => {
      const length = Math.min(CHUNK_BYTES, size - at)
      const chunk = await this.#at(path, () => readUpTo(file, at, length))
      if (chunk.length < length) throw endsEarly(path, size)
      return chunk
    }
    // The next chunk is read while the caller works on this one. Its failure waits until it is asked for.
    let next: Promise<Uint8Array> | undefined
    try {
      for (let at = start; at < size; at += CHUNK_BYTES) {
        const chunk = await (next ?? chunkAt(at))
        next = at + CHUNK_BYTES < size ? chunkAt(at + CHUNK_BYTES) : undefined
        next?.catch(() => {})
        yield chunk
      }
    } finally {
      await next?.catch(() => {})
      await file.close()
    }
  }

  create(path: string): Promise<FileOutput> {
    return this.#at(path, async (reach) => {
      const real = await reach.target(path)
      const file = await inFolderOf(real, () => open(real, 'w'))
      return {
        write: (bytes) => this.#at(path, () => file.writeFile(bytes)),
        end: () =>
          this.#at(path, async () => {
            await file.sync().finally(() => file.close())
            await syncFolder(dirname(real))
          }),
        abort: () => file.close().catch(() => {}),
      }
    })
  }

  createIfAbsent(path: string, bytes: Uint8Array): Promise<boolean> {
    return this.#at(path, async (reach) => {
      const real = await reach.entry(path)
      const draft = join(dirname(real), `.${randomUUID()}.tmp`)
      try {
        const file = await inFolderOf(draft, () => open(draft, 'wx'))
        await file
          .writeFile(bytes)
          .then(() => file.sync())
          .finally(() => file.close())
        // Unlike a rename, a link never replaces what is there.
        if (!(await link(draft, real).then(() => true, ignoring('EEXIST')))) return false
      } finally {
        await rm(draft, { force: true }).catch(absent)
      }
      await syncFolder(dirname(real))
      return true
    })
  }

  move(from: string, to: string): Promise<boolean> {
    return this.#at(to, async (reach) => {
      const [source, target] = [await reach.entry(from), await reach.entry(to)]
      const isThere = async (): Promise<boolean> => (await lstat(source).catch(absent)) !== undefined
      if (!(await isThere())) return false
      try {
        await inFolderOf(target, () => rename(source, target))
      } catch (error) {
        if (hasErrno(error, 'ENOENT') && !(await isThere())) return false
        throw error
      }
      await syncFolder(dirname(target))
      return true
    })
  }

  remove(path: string): Promise<void> {
    return this.#at(path, async (reach) => {
      const real = await reach.entry(path)
      if (!(await lstat(real).catch(absent))) return
      await rm(real, { recursive: true, force: true, maxRetries: 3 })
      await syncFolder(dirname(real))
    })
  }

  removeIfEmpty(folder: string): Promise<void> {
    return this.#at(folder, async (reach) => {
      if (reach.keeps(await reach.target(folder))) return
      await rmdir(await reach.entry(folder)).catch(ignoring('ENOENT', 'ENOTDIR', 'ENOTEMPTY', 'EEXIST', 'EBUSY'))
    })
  }

  makeFolder(path: string): Promise<void> {
    return this.#at(path, async (reach) => makeFolders(await reach.target(path)))
  }

  async close(): Promise<void> {}

  async #at<T>(path: string, work: (reach: Confinement) => Promise<T>): Promise<T> {
    try {
      const { signal, fileAccess } = this.#context
      if (signal.aborted) throw stoppedError()
      return await work(await (this.#confinement ??= Confinement.of(fileAccess)))
    } catch (error) {
      throw localError(error, path)
    }
  }

  #openToRead(path: string): Promise<{ file: FileHandle; size: number }> {
    return this.#at(path, async (reach) => {
      // Opening a named pipe would otherwise wait for its writer.
      const file = await open(await reach.target(path), constants.O_RDONLY | constants.O_NONBLOCK)
      const found = await file.stat()
      if (found.isFile()) return { file, size: found.size }
      await file.close()
      throw noSuchFile(path)
    })
  }
}

function storedFile(path: string, { size, mtimeMs }: Stats): StoredFile {
  return { path, size, version: `${size}-${mtimeMs}`, modified: Math.floor(mtimeMs) }
}

function unlessDenied(error: unknown): undefined {
  if (!hasCode(error, 'denied')) throw error
}

/** A link to a folder on the way to it would make a walk of the tree endless. */
async function leadsBack(folder: string, target: Stats): Promise<boolean> {
  const { dev, ino } = await stat(folder)
  if (dev === target.dev && ino === target.ino) return true
  return dirname(folder) !== folder && leadsBack(dirname(folder), target)
}

async function readUpTo(file: FileHandle, start: number, length: number): Promise<Uint8Array> {
  const bytes = Buffer.allocUnsafeSlow(length)
  for (let filled = 0; filled < length;) {
    const { bytesRead } = await file.read(bytes, filled, Math.min(length - filled, 1 << 30), start + filled)
    if (bytesRead === 0) return bytes.subarray(0, filled)
    filled += bytesRead
  }
  return bytes
}

/** Makes the folder if `work` misses it, and again if another run has just removed it as empty. */
async function inFolderOf<T>(path: string, work: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      if (attempt > 0) await makeFolders(dirname(path))
      return await work()
    } catch (error) {
      if (!hasErrno(error, 'ENOENT') || attempt === 3) throw error
    }
  }
}

async function makeFolders(path: string): Promise<void> {
  const first = await mkdir(path, { recursive: true })
  if (first === undefined) return
  for (let made = path; made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made))
}

/** A name survives a power cut only once its folder is synced. Windows and some network disks have no such call. */
async function syncFolder(path: string): Promise<void> {
  await using folder = await open(path, 'r').catch(ignoring('ENOENT', 'EACCES', 'EISDIR'))
  await folder?.sync().catch(ignoring('EINVAL', 'EPERM', 'ENOTSUP'))
}
