import { expect, onTestFinished } from 'vitest'
import { toProblem, type Problem } from '@penstock/core'
import { scratchFolder, standIn, type Store } from '@penstock/testing'
import { LocalStorage } from '../../src/storage/local.ts'
import { s3Options, webHdfsOptions } from '../../src/storage/options.ts'
import { S3Storage } from '../../src/storage/s3.ts'
import type { Storage } from '../../src/storage/storage.ts'
import { WebHdfsStorage } from '../../src/storage/webhdfs.ts'

/** Small enough that the tests meet paging and copies in parts. */
const TUNING = { retryPauses: [1, 10, 100], pageSize: 25, copyPartBytes: 5 << 20 }

/** An empty folder in a real store, and Penstock's way to it. `open` gives another, with other options. */
export async function scratchStorage(store: Store) {
  const folder = await scratchFolder(store)
  onTestFinished(folder.drop)
  const stop = new AbortController()
  function open(changes: object = {}): Storage {
    const { path: _, ...options } = { ...folder.connection.options, ...changes } as Record<string, unknown>
    const storage =
      store === 'local'
        ? new LocalStorage(stop)
        : store === 'hdfs'
          ? new WebHdfsStorage(webHdfsOptions.parse(options), stop, TUNING)
          : new S3Storage(s3Options.parse(options), stop, TUNING)
    onTestFinished(() => storage.close())
    return storage
  }
  return { folder, stop, open, storage: open(), at: (name: string) => `${folder.path}/${name}` }
}

export async function scratchStandIn(handle: Parameters<typeof standIn>[0]) {
  const server = await standIn(handle)
  onTestFinished(server.close)
  return server
}

export async function write(storage: Storage, path: string, ...chunks: (string | Uint8Array)[]): Promise<void> {
  const output = await storage.create(path)
  try {
    for (const chunk of chunks) await output.write(Buffer.from(chunk))
    await output.end()
  } finally {
    await output.abort()
  }
}

export async function whole(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  return Buffer.concat(await Array.fromAsync(chunks))
}

/** No two words of it are alike, so a part that is out of place shows. */
export function counting(bytes: number): Buffer {
  return Buffer.from(Uint32Array.from({ length: bytes / 4 }, (_, index) => index).buffer)
}

export function problemOf(work: Promise<unknown>): Promise<Problem> {
  return work.then(() => expect.unreachable('It did not fail.'), toProblem)
}

export function problem(code: Problem['code'], message: string, remedy?: string): object {
  return {
    code,
    message: { en: expect.stringContaining(message) },
    ...(remedy && { remedy: { en: expect.stringContaining(remedy) } }),
  }
}
