import { copyBytes, viewOf } from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import { damaged, type Archive } from './archive.ts'
import { nameCode, XmlScanner } from './xml-scanner.ts'

const MAX_STRINGS_BYTES = 1 << 30
const SHORTEST_ITEM = '<si/>'.length
const TABLE = nameCode('sst')
const ITEM = nameCode('si')

/**
 * The table that text cells point into, as bytes outside the heap. It is read only as far as cells have asked, and
 * programs list strings in order of use, so a preview reads little of it.
 */
export class SharedStrings {
  count = 0
  complete: boolean
  readonly #archive: Archive
  readonly #part: string
  readonly #scanner: XmlScanner
  // Sized for the worst case, so that they are never copied. Pages that are not written to take no memory.
  #bytes = new Uint8Array(0)
  #view = viewOf(this.#bytes)
  #offsets = new Int32Array(1)

  constructor(archive: Archive, part: string | undefined) {
    this.#archive = archive
    this.#part = part ?? ''
    this.#scanner = new XmlScanner(archive.read(this.#part))
    this.complete = part === undefined
  }

  copy(index: number, out: ByteBuffer): void {
    const start = this.#offsets[index]!
    const length = this.#offsets[index + 1]! - start
    out.reserve(length)
    copyBytes(this.#view, start, out.view, out.length, length)
    out.length += length
  }

  async readOn(): Promise<void> {
    const scanner = this.#scanner
    if (this.#bytes.length === 0) {
      const size = this.#archive.check(this.#part, MAX_STRINGS_BYTES).uncompressedSize
      this.#bytes = new Uint8Array(size)
      this.#view = viewOf(this.#bytes)
      this.#offsets = new Int32Array(Math.ceil(size / SHORTEST_ITEM) + 1)
    }
    if (!(await scanner.advance())) throw damaged(this.#archive.file, `string ${this.count} never ends`)
    const texts = new ByteBuffer(scanner.end)
    const base = this.#offsets[this.count]!
    let { at } = scanner
    try {
      for (; !this.complete; at = scanner.at) {
        const tag = scanner.tag()
        this.complete = tag === -TABLE || (tag === TABLE && scanner.isEmpty)
        if (tag !== ITEM) continue
        scanner.richText(ITEM, texts)
        this.#offsets[++this.count] = base + texts.length
      }
    } catch (error) {
      if (!scanner.ranOut(error)) throw damaged(this.#archive.file, `string ${this.count} is not valid XML`)
      scanner.at = at
    }
    this.#bytes.set(texts.contents(), base)
  }

  /** A part's checksum is known only at its end. */
  async verify(): Promise<void> {
    if (this.count > 0) await this.#scanner.drain()
  }

  close(): Promise<void> {
    return this.#scanner.close()
  }
}
