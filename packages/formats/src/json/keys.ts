import { viewOf } from '@penstock/core'
import { COLON, type Scanner } from './scanner.ts'

export const MAX_KEYS = 10_000

export class TooManyKeys extends Error {}

/** A key as the file spells it, from its first quote to its last. */
interface Spelling {
  readonly view: DataView
  readonly length: number
  readonly place: number
  /** What came after it the last time. */
  next: Spelling | undefined
}

function isAt({ view, length }: Spelling, scanner: Scanner): boolean {
  const { at } = scanner
  if (at + length > scanner.end) return false
  let i = 0
  for (; i + 4 <= length; i += 4) if (view.getInt32(i, true) !== scanner.view.getInt32(at + i, true)) return false
  for (; i < length; i++) if (view.getUint8(i) !== scanner.bytes[at + i]) return false
  return true
}

/** Numbers a file's keys. Most records repeat the order of the one before, so a key usually costs one comparison. */
export class Keys {
  readonly names: string[] = []
  readonly #places = new Map<string, number>()
  readonly #byHash = new Map<number, Spelling>()
  readonly #start: Spelling = { view: viewOf(new Uint8Array(0)), length: 0, place: -1, next: undefined }
  #last = this.#start

  constructor(names: readonly string[] = []) {
    for (const name of names) this.placeOf(name)
  }

  placeOf(name: string): number {
    let place = this.#places.get(name)
    if (place === undefined) {
      if (this.names.length === MAX_KEYS) throw new TooManyKeys()
      place = this.names.push(name) - 1
      this.#places.set(name, place)
    }
    return place
  }

  startRecord(): void {
    this.#last = this.#start
  }

  /** Passes a key and its colon, and gives its place. */
  next(scanner: Scanner): number {
    scanner.peek()
    let spelling = this.#last.next
    if (spelling !== undefined && isAt(spelling, scanner)) scanner.at += spelling.length
    else spelling = this.#last.next = this.#find(scanner)
    this.#last = spelling
    scanner.expect(COLON)
    return spelling.place
  }

  #find(scanner: Scanner): Spelling {
    const { bytes, at: start } = scanner
    scanner.string()
    const end = scanner.at
    let hash = 0
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]!) & 0xfffff
    let spelling = this.#byHash.get(hash)
    scanner.at = start
    if (spelling === undefined || !isAt(spelling, scanner)) {
      const place = this.placeOf(JSON.parse(bytes.toString('utf8', start, end)) as string)
      spelling = {
        view: viewOf(new Uint8Array(bytes.subarray(start, end))),
        length: end - start,
        place,
        next: undefined,
      }
      this.#byHash.set(hash, spelling)
    }
    scanner.at = end
    return spelling
  }
}
