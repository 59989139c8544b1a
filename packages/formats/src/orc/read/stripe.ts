// The streams of some columns of one stripe, fetched in few round trips and bounded memory.
import { check } from '../../columnar/damage.ts'
import { ENCODINGS, STREAMS, STRIPE_FOOTER, type Encoding, type StreamName, type Stripe } from '../layout.ts'
import { decode, type Message } from '../protobuf.ts'
import { integerDecoder } from '../runs/decode-integers.ts'
import { blocksOf, RunReader, StreamReader, type Windows } from './stream.ts'
import { unpackMetadata, type Tail } from './tail.ts'

/** The most that is fetched of a stripe at once. Beyond it, each stream gets a share by its length. */
const FETCH_BYTES = 16 << 20
const LEAST_WINDOW_BYTES = 64 << 10
/** Reading a gap of this size costs less than another round trip. */
const GAP_BYTES = 32 << 10
/** With more streams than this, the thread pool has enough to do, and a second block of each would only take memory. */
const MOST_STREAMS_AHEAD = 48

type File = Tail['file']
type StripeFooter = Message<typeof STRIPE_FOOTER>

interface Place {
  readonly key: string
  readonly start: number
  readonly length: number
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

async function* inWindows(file: File, { start, length }: Place, windowBytes: number): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < length; at += windowBytes) yield await file.read(start + at, Math.min(windowBytes, length - at))
}

/** Streams that fit their window are fetched now, neighbours together. */
async function fetchStreams(file: File, places: readonly Place[]): Promise<Map<string, Windows>> {
  const share = FETCH_BYTES / places.reduce((sum, { length }) => sum + length, 0)
  const windows = new Map<string, Windows>()
  const groups: { start: number; end: number; members: Place[] }[] = []
  for (const place of places) {
    const { key, start, length } = place
    const windowBytes = Math.max(Math.ceil(length * share), LEAST_WINDOW_BYTES)
    const last = groups.at(-1)
    if (length > windowBytes) windows.set(key, inWindows(file, place, windowBytes))
    else if (!last || start - last.end > GAP_BYTES) groups.push({ start, end: start + length, members: [place] })
    else {
      last.end = start + length
      last.members.push(place)
    }
  }
  await Promise.all(
    groups.map(async ({ start: first, end, members }) => {
      const bytes = await file.read(first, end - first)
      for (const { key, start, length } of members)
        windows.set(key, [bytes.subarray(start - first).subarray(0, length)])
    }),
  )
  return windows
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
    const fetched: File = {
      name: tail.file.name,
      read: async (at, length) => bytes.subarray(at - start, at - start + length),
    }
    const file = start === offset ? fetched : tail.file
    return new StripeStreams(tail, footer, await fetchStreams(file, placesOf(footer, stripe, ids)))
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
