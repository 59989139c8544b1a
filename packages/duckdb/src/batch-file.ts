import { randomUUID } from 'node:crypto'
import { open, rm, type FileHandle } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { batchBytes, type Batch } from '@penstock/core'
import { noTemporaryRoom } from './errors.ts'

/** Gives a batch back. */
export type Spooled = () => Batch | Promise<Batch>

async function namelessFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `penstock-${randomUUID()}`)
  const file = await open(path, 'wx+', 0o600)
  await rm(path)
  return file
}

/** Keeps batches for later: the first in memory, and the rest in a file that is gone however the process ends. */
export class BatchFile {
  private room: number
  private file: FileHandle | undefined
  private end = 0

  constructor(memoryBytes: number) {
    this.room = memoryBytes
  }

  /** Calls must not overlap one another, or `close`. */
  async put(batch: Batch): Promise<Spooled> {
    this.room -= batchBytes(batch)
    if (this.room >= 0) return () => batch
    const bytes = serialize(batch)
    try {
      await (this.file ??= await namelessFile()).appendFile(bytes)
    } catch (error) {
      throw noTemporaryRoom(error)
    }
    this.end += bytes.length
    return this.spooledAt(this.end - bytes.length, bytes.length)
  }

  /** Apart from `put`, whose closures hold on to its batch. */
  private spooledAt(start: number, length: number): Spooled {
    return async () => {
      const { buffer, bytesRead } = await this.file!.read(Buffer.allocUnsafeSlow(length), 0, length, start)
      return deserialize(buffer.subarray(0, bytesRead)) as Batch
    }
  }

  async close(): Promise<void> {
    await this.file?.close()
  }
}
