// A text file's bytes as UTF-8. Decoding comes before any splitting: a byte of a GBK character may look like a separator.
import { isUtf8 } from 'node:buffer'
import { pipeline, Readable, type Transform } from 'node:stream'
import { createGunzip, createInflate, createZstdDecompress } from 'node:zlib'
import { formatCount, PenstockError, say } from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import { parseFileName, type Compression } from '../options.ts'

/** The longest record of any text format. */
export const MAX_RECORD_BYTES = 64 << 20

const CHUNK = { chunkSize: 256 << 10 }
const DECOMPRESSORS: Partial<Record<Compression, () => Transform>> = {
  gzip: () => createGunzip(CHUNK),
  zlib: () => createInflate(CHUNK),
  zstd: () => createZstdDecompress(CHUNK),
}

const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' }
const NOTHING: Buffer = Buffer.alloc(0)

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)

export function compressionOf({ name }: Pick<InputFile, 'name'>): Compression | undefined {
  return parseFileName(name).compression
}

/** The standard name of an encoding, such as `gbk` for `GB2312`. */
export function encodingName(label = 'utf-8'): string {
  try {
    return new TextDecoder(label).encoding
  } catch {
    throw new PenstockError(
      'invalid',
      say(`There is no encoding called "${label}".`, `不存在名为“${label}”的字符编码。`),
      say(
        'Use a name such as UTF-8, GBK, GB18030, Big5, UTF-16LE or windows-1252.',
        '请使用 UTF-8、GBK、GB18030、Big5、UTF-16LE 或 windows-1252 等名称。',
      ),
    )
  }
}

async function* decompressed(file: InputFile): AsyncGenerator<Uint8Array> {
  const compression = compressionOf(file)
  const decompressor = compression && DECOMPRESSORS[compression]
  if (!decompressor) return yield* file.stream()
  try {
    // A failure of either stream reaches the loop over the last one.
    yield* pipeline(Readable.from(file.stream(), { highWaterMark: 1 }), decompressor(), () => {})
  } catch (error) {
    if (!/^Z(?:STD)?_/.test(String((error as { code?: unknown }).code))) throw error
    const { message } = error as Error
    throw badFile(
      file,
      say(
        `its ${compression} data is cut short or damaged (${message}).`,
        `其 ${compression} 数据不完整或已损坏（${message}）。`,
      ),
    )
  }
}

/** Chunks without the byte-order mark, each with the encoding: the one that the mark names, or else `given`. */
async function* unmarked(file: InputFile, given: string): AsyncGenerator<[bytes: Buffer, encoding: string]> {
  let [head, encoding]: [Buffer, string | undefined] = [NOTHING, undefined]
  const start = (): [Buffer, string] => {
    const marks = Object.entries(BYTE_ORDER_MARKS)
    const [mark, named] = marks.find(([hex]) => head.toString('hex', 0, 3).startsWith(hex)) ?? ['', given]
    encoding = named
    return [head.subarray(mark.length / 2), named]
  }
  for await (const chunk of decompressed(file)) {
    if (encoding) yield [asBuffer(chunk), encoding]
    else {
      head = head.length > 0 ? Buffer.concat([head, chunk]) : asBuffer(chunk)
      if (head.length >= 3) yield start()
    }
  }
  if (!encoding) yield start()
}

/** Gives the whole characters so far as UTF-8, or undefined for bad bytes. It is called with nothing at the end. */
type Decode = (bytes?: Buffer) => Buffer | undefined

/** Where a character that may go on in the next chunk starts. */
function wholeLength(bytes: Buffer): number {
  for (let at = bytes.length - 1; at >= Math.max(bytes.length - 3, 0) && bytes[at]! >= 0x80; at--)
    if (bytes[at]! >= 0xc0) return at
  return bytes.length
}

function decoderOf(encoding: string): Decode {
  if (encoding === 'utf-8') {
    let rest = NOTHING
    return (chunk) => {
      const bytes = rest.length > 0 ? Buffer.concat([rest, chunk ?? NOTHING]) : (chunk ?? NOTHING)
      const whole = bytes.subarray(0, chunk ? wholeLength(bytes) : bytes.length)
      rest = bytes.subarray(whole.length)
      return isUtf8(whole) ? whole : undefined
    }
  }
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true })
  return (chunk) => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }))
    } catch {
      return undefined
    }
  }
}

/** Reads the file again, so that sound files pay nothing for counting lines. Bytes before `sound` are known to be good. */
async function lineOfBadByte(file: InputFile, given: string, sound: number): Promise<number> {
  let decode: Decode | undefined
  let [line, offset, last] = [1, 0, 0]
  for await (const [bytes, encoding] of unmarked(file, given)) {
    decode ??= decoderOf(encoding)
    for (let at = 0; at < bytes.length;) {
      const piece = bytes.subarray(at, at + Math.max(sound - offset, 1))
      const text = decode(piece)
      if (!text) return line
      for (let i = 0; i < text.length; last = text[i++]!)
        if (text[i] === 0x0d || (text[i] === 0x0a && last !== 0x0d)) line++
      at += piece.length
      offset += piece.length
    }
  }
  return line
}

/** Valid UTF-8, cut at whole characters: decompressed as the name's ending says, and without a byte-order mark. */
export async function* readText(
  file: InputFile,
  label?: string,
  onEncoding?: (name: string) => void,
): AsyncGenerator<Buffer> {
  const given = encodingName(label)
  let decode: Decode | undefined
  let [sound, name] = [0, given]
  const checked = async (text: Buffer | undefined): Promise<Buffer> => {
    if (text) return text
    const [line, shown] = [formatCount(await lineOfBadByte(file, given, sound)), name.toUpperCase()]
    throw badFile(
      file,
      say(`line ${line} is not ${shown} text.`, `第 ${line} 行不是有效的 ${shown} 文本。`),
      say(
        'Set the "encoding" option to the one that the file has, such as GBK or windows-1252 (in a URL, ?encoding=GBK). If it is no text file, set "format".',
        '请将 encoding 选项设为文件实际的字符编码，例如 GBK 或 windows-1252（URL 中写作 ?encoding=GBK）；如果它不是文本文件，请设置 format。',
      ),
    )
  }
  for await (const [bytes, encoding] of unmarked(file, given)) {
    name = encoding
    if (!decode) onEncoding?.(encoding)
    decode ??= decoderOf(encoding)
    const text = await checked(decode(bytes))
    sound += bytes.length
    if (text.length > 0) yield text
  }
  const text = await checked(decode!())
  if (text.length > 0) yield text
}
