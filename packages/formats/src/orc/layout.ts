// The parts of ORC's metadata that Penstock uses. A file is the magic, the stripes (streams, then a stripe footer),
// the stripes' statistics, the footer, the postscript, and one byte with the postscript's length.
import type { Codec } from '../compression.ts'
import type { Message, Shape } from './protobuf.ts'

export const MAGIC = 'ORC'
/** Timestamps count seconds from the start of 2015 in the writer's zone. This is that reading, from 1970. */
export const TIMESTAMP_BASE = 1_420_070_400
/** Each block of a compressed stream starts with its length times two, plus one if it is stored as it is. */
export const BLOCK_HEADER_BYTES = 3

/** In the order of their numbers, as are the lists below. */
export const COMPRESSIONS = ['none', 'zlib', 'snappy', 'lzo', 'lz4', 'zstd', 'brotli'] as const

export function codecOf(compression: Exclude<(typeof COMPRESSIONS)[number], 'lzo'>): Codec | undefined {
  return compression === 'none' ? undefined : compression === 'zlib' ? 'deflate' : compression
}

export const KINDS = [
  'boolean',
  'byte',
  'short',
  'int',
  'long',
  'float',
  'double',
  'string',
  'binary',
  'timestamp',
  'list',
  'map',
  'struct',
  'union',
  'decimal',
  'date',
  'varchar',
  'char',
  'instant',
] as const
export type Kind = (typeof KINDS)[number]

export const STREAMS = { present: 0, data: 1, length: 2, dictionaryData: 3, secondary: 5 } as const
export type StreamName = keyof typeof STREAMS

export const ENCODINGS = { direct: 0, dictionary: 1, directV2: 2, dictionaryV2: 3 } as const
export const CALENDARS = { hybrid: 1, proleptic: 2 } as const
export const WRITERS = { java: 0, cpp: 1 } as const
/** Penstock has no writer number, so it passes for the Java writer and names itself here. */
export const SOFTWARE = 'Penstock'

export const POSTSCRIPT = {
  footerLength: [1, 'uint'],
  compression: [2, 'uint'],
  blockBytes: [3, 'uint'],
  version: [4, 'uint', 'repeated'],
  statisticsLength: [5, 'uint'],
  writerVersion: [6, 'uint'],
  magic: [8000, 'string'],
} as const satisfies Shape

const WHOLE_RANGE = { least: [1, 'sint'], greatest: [2, 'sint'] } as const

const STATISTICS = {
  values: [1, 'uint'],
  integer: [2, WHOLE_RANGE],
  float: [3, { least: [1, 'double'], greatest: [2, 'double'], sum: [3, 'double'] }],
  string: [
    4,
    { least: [1, 'string'], greatest: [2, 'string'], bytes: [3, 'sint'], below: [4, 'string'], above: [5, 'string'] },
  ],
  boolean: [5, { trues: [1, 'uint', 'repeated'] }],
  decimal: [6, { least: [1, 'string'], greatest: [2, 'string'] }],
  date: [7, WHOLE_RANGE],
  binary: [8, { bytes: [1, 'sint'] }],
  /** Milliseconds of the reading as if it were UTC, then the nanoseconds beyond them plus one. */
  timestamp: [9, { least: [3, 'sint'], greatest: [4, 'sint'], leastNanos: [5, 'uint'], greatestNanos: [6, 'uint'] }],
  hasNull: [10, 'uint'],
} as const satisfies Shape

export const STRIPE_STATISTICS = { columns: [1, STATISTICS, 'repeated'] } as const satisfies Shape
/** Each entry is an encoded `STRIPE_STATISTICS`, which takes far less memory than its objects would. */
export const STATISTICS_SECTION = { stripes: [1, 'bytes', 'repeated'] } as const satisfies Shape

const STRIPE = {
  offset: [1, 'uint'],
  indexLength: [2, 'uint'],
  dataLength: [3, 'uint'],
  footerLength: [4, 'uint'],
  rows: [5, 'uint'],
} as const satisfies Shape

const TYPE = {
  kind: [1, 'uint'],
  children: [2, 'uint', 'repeated'],
  names: [3, 'string', 'repeated'],
  length: [4, 'uint'],
  precision: [5, 'uint'],
  scale: [6, 'uint'],
} as const satisfies Shape

export const FOOTER = {
  headerLength: [1, 'uint'],
  contentLength: [2, 'uint'],
  stripes: [3, STRIPE, 'repeated'],
  types: [4, TYPE, 'repeated'],
  rows: [6, 'uint'],
  statistics: [7, STATISTICS, 'repeated'],
  rowIndexStride: [8, 'uint'],
  writer: [9, 'uint'],
  encryption: [10, { variants: [3, {}, 'repeated'] }],
  calendar: [11, 'uint'],
  software: [12, 'string'],
} as const satisfies Shape

const ENCODING = { kind: [1, 'uint'], dictionarySize: [2, 'uint'] } as const satisfies Shape

export const STRIPE_FOOTER = {
  streams: [1, { kind: [1, 'uint'], column: [2, 'uint'], length: [3, 'uint'] }, 'repeated'],
  encodings: [2, ENCODING, 'repeated'],
  zone: [3, 'string'],
} as const satisfies Shape

export type Statistics = Message<typeof STATISTICS>
export type Stripe = Required<Message<typeof STRIPE>>
export type TypeEntry = Message<typeof TYPE>
export type Encoding = Message<typeof ENCODING>
