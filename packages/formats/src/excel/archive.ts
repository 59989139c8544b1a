// The zip file around a workbook's XML.
import { pipeline, Readable } from 'node:stream'
import { crc32, createInflateRaw } from 'node:zlib'
import { formatCount, PenstockError, say } from '@penstock/core'
import { fromRandomAccessReaderPromise, RandomAccessReader, type Entry, type ZipFile } from 'yauzl'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'

/** Real sheets shrink some 10 to 100 times, and deflate's most is about 1,030. */
export const MAX_EXPANSION = 500
/** A part this small may expand as much as it likes. */
const HARMLESS_BYTES = 16 << 20
const MAX_ENTRIES = 65_535
const BLOCK_BYTES = 128 << 10
const INFLATED_CHUNK_BYTES = 256 << 10

export const SAVE_AGAIN = say('Open it in Excel and save it as .xlsx.', '请用 Excel 打开，并另存为 .xlsx。')

export function damaged(file: InputFile, error: unknown): PenstockError {
  if (error instanceof PenstockError) return error
  const detail = (error instanceof Error ? error.message : String(error)).split('\n')[0]!.replace(/\.$/, '')
  return badFile(file, say(`this is not a whole .xlsx workbook (${detail}).`, `不是完整的 .xlsx 工作簿（${detail}）。`))
}

/** yauzl reads the directory a few bytes at a time, and each read may be a round trip. */
class BlockReader extends RandomAccessReader {
  readonly #file: InputFile
  #block: Uint8Array = new Uint8Array(0)
  #start = 0

  constructor(file: InputFile) {
    super()
    this.#file = file
  }

  async bytes(position: number, length: number): Promise<Uint8Array> {
    const { size } = this.#file
    if (position + length > size) throw new Error('it ends too soon')
    if (position < this.#start || position + length > this.#start + this.#block.length) {
      const start = Math.max(Math.min(position, size - BLOCK_BYTES), 0)
      this.#block = await this.#file.read(start, Math.min(Math.max(length, BLOCK_BYTES), size - start))
      this.#start = start
    }
    return this.#block.subarray(position - this.#start, position - this.#start + length)
  }

  override read(
    buffer: Buffer,
    at: number,
    length: number,
    position: number,
    done: (error: Error | null) => void,
  ): void {
    // Outside the promise, so that nothing which yauzl goes on to do is taken for a failed read.
    this.bytes(position, length).then(
      (bytes) => {
        buffer.set(bytes, at)
        process.nextTick(done, null)
      },
      (error: unknown) => process.nextTick(done, error),
    )
  }
}

/** Both an old workbook and an encrypted new one are OLE compound files. */
function notZip(file: InputFile, head: Uint8Array): PenstockError | undefined {
  const start = Buffer.from(head).toString('hex', 0, 8)
  if (start.startsWith('504b')) return undefined
  if (start === 'd0cf11e0a1b11ae1') {
    return badFile(
      file,
      say(
        'this is an old .xls workbook, or one encrypted with a password.',
        '这是旧版 .xls 工作簿，或已用密码加密的工作簿。',
      ),
      say('Save it from Excel as .xlsx, without a password.', '请用 Excel 另存为不带密码的 .xlsx。'),
    )
  }
  return badFile(
    file,
    say('this is not an .xlsx workbook.', '这不是 .xlsx 工作簿。'),
    say('Give its real format, or save it from Excel as .xlsx.', '请指定它的实际格式，或用 Excel 另存为 .xlsx。'),
  )
}

export class Archive {
  readonly file: InputFile
  readonly #reader: BlockReader
  readonly #zip: ZipFile
  /** By name in lower case, since the names of parts ignore case. */
  readonly #entries = new Map<string, Entry>()

  private constructor(file: InputFile, reader: BlockReader, zip: ZipFile) {
    this.file = file
    this.#reader = reader
    this.#zip = zip
  }

  static async open(file: InputFile): Promise<Archive> {
    const reader = new BlockReader(file)
    const refusal = notZip(file, await reader.bytes(0, Math.min(8, file.size)))
    if (refusal) throw refusal
    try {
      const zip = await fromRandomAccessReaderPromise(reader, file.size, { lazyEntries: true, autoClose: false })
      if (zip.entryCount > MAX_ENTRIES) throw new Error(`it has more than ${formatCount(MAX_ENTRIES)} parts`)
      const archive = new Archive(file, reader, zip)
      for await (const entry of zip.eachEntry()) archive.#entries.set(entry.fileName.toLowerCase(), entry)
      return archive
    } catch (error) {
      throw damaged(file, error)
    }
  }

  /** Once expanded. Undefined if there is no such part. */
  sizeOf(name: string): number | undefined {
    return this.#entries.get(name.toLowerCase())?.uncompressedSize
  }

  /** Refuses a part that is missing, encrypted, larger than `most` or a zip bomb, without reading it. */
  check(name: string, most = Infinity): Entry {
    const entry = this.#entries.get(name.toLowerCase())
    if (!entry) throw damaged(this.file, `it has no ${name}`)
    if (entry.isEncrypted()) throw badFile(this.file, say('it is encrypted.', '文件已加密。'), SAVE_AGAIN)
    const size = entry.uncompressedSize
    if (size > Math.max(HARMLESS_BYTES, Math.min(entry.compressedSize, this.file.size) * MAX_EXPANSION)) {
      const what = say(
        `${name} expands more than ${MAX_EXPANSION} times, as a zip bomb does.`,
        `${name} 解压后膨胀超过 ${MAX_EXPANSION} 倍，疑似压缩炸弹。`,
      )
      throw badFile(this.file, what, SAVE_AGAIN)
    }
    if (size <= most) return entry
    const limit = `${formatCount(most / 2 ** 20)} MiB`
    throw badFile(
      this.file,
      say(`${name} is larger than the limit of ${limit}.`, `${name} 超过了 ${limit} 的上限。`),
      say('Split the workbook, or save the sheet as CSV.', '请拆分工作簿，或将工作表另存为 CSV。'),
    )
  }

  async *#stored(start: number, length: number): AsyncGenerator<Uint8Array> {
    if (length <= BLOCK_BYTES) return yield await this.#reader.bytes(start, length)
    let left = length
    for await (const chunk of this.file.stream(start)) {
      yield chunk.subarray(0, left)
      left -= chunk.length
      if (left <= 0) return
    }
  }

  /** A part's bytes. They are inflated here, since yauzl's own streams work in small chunks and check no CRC. */
  async *read(name: string, most?: number): AsyncGenerator<Uint8Array> {
    const entry = this.check(name, most)
    let [size, crc] = [0, 0]
    try {
      if (!entry.canDecodeFileData()) throw new Error(`${name} has an unknown compression`)
      const { fileDataStart } = await this.#zip.readLocalFileHeaderPromise(entry, { minimal: true })
      const stored = this.#stored(fileDataStart, entry.compressedSize)
      const chunks: AsyncIterable<Uint8Array> = entry.isCompressed()
        ? pipeline(
            Readable.from(stored, { objectMode: false }),
            createInflateRaw({ chunkSize: INFLATED_CHUNK_BYTES }),
            () => {},
          )
        : stored
      for await (const chunk of chunks) {
        size += chunk.length
        if (size > entry.uncompressedSize) break
        crc = crc32(chunk, crc)
        yield chunk
      }
      if (size !== entry.uncompressedSize || crc !== entry.crc32) throw new Error(`${name} fails its checksum`)
    } catch (error) {
      throw damaged(this.file, error)
    }
  }
}
