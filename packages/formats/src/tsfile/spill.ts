// Batches set down in a temporary file. It has no name, so it goes with its process whatever happens.
import { randomUUID } from 'node:crypto'
import { open, unlink, type FileHandle } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { makeColumn, PenstockError, say, widthOf, type Batch, type Column, type LogicalType } from '@penstock/core'
import { ByteBuffer, plainBytes } from '../columnar/byte-buffer.ts'

export interface Spilt {
  readonly start: number
  readonly size: number
}

/** For a writer that is dropped unfinished. */
const abandoned = new FinalizationRegistry((handle: FileHandle) => void handle.close().catch(() => {}))

function cannotSpill(error: unknown): never {
  const [folder, detail] = [tmpdir(), (error as Error).message]
  throw new PenstockError(
    'server',
    say(`Rows cannot be sorted in ${folder}: ${detail}.`, `无法在 ${folder} 中排序：${detail}。`),
    say('Free some space there, or set TMPDIR to another folder.', '请释放该目录的空间，或将 TMPDIR 设为其他目录。'),
  )
}

const padded = (size: number): number => Math.ceil(size / 4) * 4

function partsOf({ type, length, validity, offsets, data }: Column): Uint8Array[] {
  const used = type.kind === 'boolean' ? data.length : offsets.length > 0 ? offsets[length] : length * widthOf(type)
  return [validity ?? new Uint8Array(), plainBytes(offsets), data.subarray(0, used)]
}

/** Columns are flat, with no `nanos` or outliers. */
export class Spill {
  private readonly types: readonly LogicalType[]
  private readonly buffer = new ByteBuffer()
  private handle: FileHandle | undefined
  private size = 0

  constructor(types: readonly LogicalType[]) {
    this.types = types
  }

  async put({ length, columns }: Batch): Promise<Spilt> {
    const { buffer } = this
    buffer.length = 0
    buffer.int32(length)
    for (const part of columns.flatMap(partsOf)) {
      buffer.int32(part.length)
      buffer.append(part)
      buffer.reserve(4)
      buffer.length = padded(buffer.length)
    }
    this.handle ??= await this.create().catch(cannotSpill)
    await this.handle.appendFile(buffer.contents()).catch(cannotSpill)
    this.size += buffer.length
    return { start: this.size - buffer.length, size: buffer.length }
  }

  async get({ start, size }: Spilt): Promise<Batch> {
    const words = new Int32Array(size / 4)
    await this.handle!.read(words, 0, size, start).catch(cannotSpill)
    const length = words[0]!
    let at = 1
    const part = (): Uint8Array => {
      const bytes = new Uint8Array(words.buffer, (at + 1) * 4, words[at])
      at += 1 + padded(bytes.length) / 4
      return bytes
    }
    const columns = this.types.map((type) => {
      const [validity, ends, data] = [part(), part(), part()]
      const offsets = new Int32Array(words.buffer, ends.byteOffset, ends.length / 4)
      return makeColumn({ type, length, validity: validity.length > 0 ? validity : undefined, offsets, data })
    })
    return { length, columns }
  }

  async close(): Promise<void> {
    await this.handle?.close()
  }

  private async create(): Promise<FileHandle> {
    const path = join(tmpdir(), `penstock-${randomUUID()}`)
    const handle = await open(path, 'ax+', 0o600)
    abandoned.register(this, handle)
    await unlink(path)
    return handle
  }
}
