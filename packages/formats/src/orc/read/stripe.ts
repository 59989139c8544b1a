// The streams of some columns of one stripe, fetched in few round trips and bounded memory.
import { check } from '../../columnar/damage.ts'
import { readRanges, type ByteRange } from '../../columnar/ranges.ts'
import type { InputFile } from '../../format.ts'
import { ENCODINGS, STREAMS, STRIPE_FOOTER, type Encoding, type StreamName, type Stripe } from '../layout.ts'
import { decode, type Message } from '../protobuf.ts'
import { integerDecoder } from '../runs/decode-integers.ts'
import { blocksOf, RunReader, StreamReader, type Windows } from './stream.ts'
import { fetched, unpackMetadata, type Tail } from './tail.ts'

/** The most that is fetched of a stripe at once. Beyond it, each stream gets a share by its length. */
const FETCH_BYTES = 8 << 20
const LEAST_WINDOW_BYTES = 64 << 10
/** With more streams than this, the thread pool has enough to do, and a second block of each would only take memory. */
const MOST_STREAMS_AHEAD = 48

type StripeFooter = Message<typeof STRIPE_FOOTER>

interface Place extends ByteRange {
  readonly key: string
}

const keyOf = (column: number, kind: number): string => `${column}/${kind}`

function placesOf({ streams = [] }: StripeFooter, stripe: Stripe, ids: ReadonlySet<number>): Place[] {
  const kinds: number[] = Object.values(STREAMS)
  const places: Place[] = []
  let start = stripe.offset
  for (const { kind = 0, column = 0, length = 0 } of streams) {
    if (ids.has(column) && kinds.includes(kind) && length > 0) places.push({ key: keyOf(column, kind), start, length })
    start += length
  }
  // Every byte belongs to a stream, so a wrong length cannot shift the others unnoticed.
  check(start === stripe.offset + stripe.indexLength + stripe.dataLength)
  return places
}

/** The first window of every stream is asked for at once, so that neighbours share a read. */
function fetchStreams(file: InputFile, places: readonly Place[]): Map<string, Windows> {
  const share = FETCH_BYTES / places.reduce((sum, { length }) => sum + length, 0)
  const sizes = places.map(({ length }) => Math.min(Math.max(Math.ceil(length * share), LEAST_WINDOW_BYTES), length))
  const firsts = readRanges(
    file,
    places.map(({ start }, i) => ({ start, length: sizes[i]! })),
  )
  return new Map(places.map((place, i) => [place.key, inWindows(file, place, sizes[i]!, [firsts[i]!])]))
}

/** The first window comes in a list, from which it is taken so that it can be freed. */
async function* inWindows(
  file: InputFile,
  { start, length }: Place,
  size: number,
  first: Promise<Uint8Array>[],
): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < length; at += size)
    yield await (first.pop() ?? file.read(start + at, Math.min(size, length - at)))
}

export class StripeStreams {
  readonly tail: Tail
  private readonly footer: StripeFooter
  private readonly windows: ReadonlyMap<string, Windows>

  private constructor(tail: Tail, footer: StripeFooter, windows: ReadonlyMap<string, Windows>) {
    this.tail = tail
    this.footer = footer
    this.windows = windows
  }

  /** `ids` are the columns to read. If they are all of them, a small stripe is fetched with its footer. */
  static async open(tail: Tail, stripe: Stripe, ids: ReadonlySet<number>, isAll: boolean): Promise<StripeStreams> {
    const { offset, indexLength, dataLength, footerLength } = stripe
    const footerStart = offset + indexLength + dataLength
    const start = isAll && footerStart - offset <= FETCH_BYTES ? offset : footerStart
    const bytes = await tail.file.read(start, footerStart + footerLength - start)
    const footer = decode(STRIPE_FOOTER, await unpackMetadata(bytes.subarray(footerStart - start), tail))
    const file = start === offset ? fetched(tail.file, start, bytes) : tail.file
    return new StripeStreams(tail, footer, fetchStreams(file, placesOf(footer, stripe, ids)))
  }

  /** Where the writer ran. */
  get zone(): string | undefined {
    return this.footer.zone
  }

  encoding(id: number): Required<Encoding> {
    const encoding = this.footer.encodings?.[id]
    const { kind = ENCODINGS.direct, dictionarySize = 0 } = encoding ?? {}
    check(encoding && kind <= ENCODINGS.dictionaryV2)
    return { kind, dictionarySize }
  }

  has(id: number, name: StreamName): boolean {
    return this.windows.has(keyOf(id, STREAMS[name]))
  }

  /** Writers may leave out a stream that is empty. */
  bytes(id: number, name: StreamName): StreamReader {
    const blocks = blocksOf(this.windows.get(keyOf(id, STREAMS[name])) ?? [], this.tail)
    return new StreamReader(blocks, this.windows.size <= MOST_STREAMS_AHEAD)
  }

  integers(id: number, name: StreamName, signed: boolean): RunReader {
    const version = this.encoding(id).kind >= ENCODINGS.directV2 ? 2 : 1
    return new RunReader(this.bytes(id, name), 8, integerDecoder(version, signed))
  }
}
