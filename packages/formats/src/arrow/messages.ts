// The framing of Arrow IPC. A stream is a row of messages; a file adds a footer that lists them.
import { say, viewOf } from '@penstock/core'
import { Footer } from 'apache-arrow/fb/footer'
import { Message as MessageTable } from 'apache-arrow/fb/message'
import { MetadataVersion } from 'apache-arrow/fb/metadata-version'
import { plainBytes } from '../columnar/byte-buffer.ts'
import { check, Damage } from '../columnar/damage.ts'
import type { ByteRange } from '../columnar/ranges.ts'
import type { InputFile } from '../format.ts'
import { CheckedFlatbuffer, size } from './flatbuffer.ts'

export const MAGIC = new TextEncoder().encode('ARROW1')
/** Since 2019, it stands before each message's length. */
export const CONTINUATION = -1
const MAX_METADATA_BYTES = 64 << 20

/** Exactly the bytes from `start` to `end` of something. Asking for more than it has is `Damage`. */
export type Bytes = (start: number, end: number) => Promise<Uint8Array>

export interface Message {
  readonly table: MessageTable
  readonly body: ByteRange
}

/** A range of the file, of which at least `window` bytes are read at a time. */
export function windowed(file: InputFile, range: ByteRange, window: number): Bytes {
  let held: { start: number; end: number; bytes: Promise<Uint8Array> } | undefined
  return async (start, end) => {
    check(start >= 0 && start <= end && end <= range.length)
    if (start === end) return new Uint8Array(0)
    if (!held || start < held.start || end > held.end) {
      const length = Math.min(Math.max(end - start, window), range.length - start)
      held = { start, end: start + length, bytes: file.read(range.start + start, length) }
    }
    const own = held
    return plainBytes(await own.bytes).subarray(start - own.start, end - own.start)
  }
}

export const cutShort = (): Damage =>
  new Damage(say('is cut short, or is still being written.', '已被截断或仍在写入。'))

/** The message at `at`, or undefined for the mark that ends a stream. */
export async function readMessage(file: InputFile, bytes: Bytes, at: number): Promise<Message | undefined> {
  let position = at
  const take = async (count: number): Promise<Uint8Array> => {
    if (position + count > file.size) throw cutShort()
    return bytes(position, (position += count))
  }
  let length = viewOf(await take(4)).getInt32(0, true)
  if (length === CONTINUATION) length = viewOf(await take(4)).getInt32(0, true)
  if (length === 0) return undefined
  check(length > 0 && length <= MAX_METADATA_BYTES)
  const table = MessageTable.getRootAsMessage(new CheckedFlatbuffer(await take(length)))
  check(table.version() >= MetadataVersion.V4)
  const body = { start: position, length: size(table.bodyLength()) }
  if (body.start + body.length > file.size) throw cutShort()
  return { table, body }
}

export function hasMagic(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, place) => bytes[place] === byte)
}

export async function readFooter(file: InputFile, bytes: Bytes): Promise<Footer> {
  const end = file.size - MAGIC.length - 4
  const tail = end >= 8 ? await bytes(end, file.size) : undefined
  if (!tail || !hasMagic(tail.subarray(4))) throw cutShort()
  const length = viewOf(tail).getInt32(0, true)
  check(length <= MAX_METADATA_BYTES)
  return Footer.getRootAsFooter(new CheckedFlatbuffer(await bytes(end - length, end)))
}
