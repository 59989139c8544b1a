import { randomUUID } from 'node:crypto'
import { open, unlink, type FileHandle } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { PenstockError, say, type Batch } from '@penstock/core'

function noRoom(error: unknown): never {
  const detail = error instanceof Error ? error.message : String(error)
  throw new PenstockError(
    'server',
    say(
      `Rows for several targets could not be kept in ${tmpdir()}: ${detail}`,
      `无法把供多个目标使用的数据暂存到 ${tmpdir()}：${detail}`,
    ),
    say('Make room there, or name another folder in TMPDIR.', '请释放空间，或通过 TMPDIR 指定其他目录。'),
  )
}

/** It has no name from the start, so nothing is left after a crash. */
async function namelessFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `penstock-spool-${randomUUID()}`)
  const file = await open(path, 'wx+', 0o600)
  await unlink(path)
  return file
}

/**
 * Lets several readers go through one stream, each at its own pace and at any time. Whoever is ahead pulls the next
 * batch; the others read it back from disk, so none waits for another and memory stays flat.
 */
export class Spool {
  /** It has failed, and so will every reader that gets as far. */
  isBroken = false
  private readonly batches: AsyncIterator<Batch>
  private file: Promise<FileHandle> | undefined
  /** Where each batch starts, and where the last ends. */
  private readonly offsets = [0]
  private latest: Batch | undefined
  /** Resolves to whether there may be more. */
  private pulling: Promise<boolean> | undefined

  constructor(batches: AsyncIterable<Batch>) {
    this.batches = batches[Symbol.asyncIterator]()
  }

  async *read(): AsyncGenerator<Batch> {
    for (let place = 0; ; place++) {
      if (place === this.offsets.length - 1 && !(await (this.pulling ??= this.pull()))) return
      yield place === this.offsets.length - 2 ? this.latest! : await this.stored(place)
    }
  }

  async close(): Promise<void> {
    // The source may be waiting for rows, so it is not awaited.
    this.batches.return?.().catch(() => {})
    await this.file?.then((file) => file.close()).catch(() => {})
  }

  private async pull(): Promise<boolean> {
    try {
      const next = await this.batches.next()
      if (next.done) return false
      const bytes = serialize(next.value)
      await (this.file ??= namelessFile()).then((file) => file.appendFile(bytes)).catch(noRoom)
      this.offsets.push(this.offsets.at(-1)! + bytes.length)
      this.latest = next.value
      this.pulling = undefined
      return true
    } catch (error) {
      this.isBroken = true
      throw error
    }
  }

  private async stored(place: number): Promise<Batch> {
    const start = this.offsets[place]!
    const bytes = Buffer.allocUnsafeSlow(this.offsets[place + 1]! - start)
    await (await this.file!).read(bytes, 0, bytes.length, start)
    return deserialize(bytes) as Batch
  }
}
