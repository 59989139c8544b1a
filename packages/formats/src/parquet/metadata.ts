// The parts of Parquet's footer and page headers that Penstock uses, with their field numbers.
import { binary, bool, i32, i64, i8, list, oneOf, struct, text, type ValueOf } from './thrift.ts'

export const MAGIC = new TextEncoder().encode('PAR1')

/** Keys of the footer's key-value list. */
export const KEYS = {
  hiveZone: 'writer.time.zone',
  hiveProleptic: 'writer.date.proleptic',
  hiveLegacyZones: 'writer.zone.conversion.legacy',
  /** INT96 has no statistics. This is JSON: for each row group, a list of `[column, least, greatest]`. */
  bounds: 'penstock.bounds',
} as const
export const CREATED_BY = 'penstock version 1'

const mark = struct({}, {})
const physicalType = oneOf('BOOLEAN', 'INT32', 'INT64', 'INT96', 'FLOAT', 'DOUBLE', 'BYTES', 'FIXED')
const codec = oneOf('none', 'snappy', 'gzip', 'lzo', 'brotli', 'hadoop-lz4', 'zstd', 'lz4')
const encoding = oneOf(
  'PLAIN',
  'GROUP_VAR_INT',
  'PLAIN_DICTIONARY',
  'RLE',
  'BIT_PACKED',
  'DELTA_BINARY_PACKED',
  'DELTA_LENGTH_BYTE_ARRAY',
  'DELTA_BYTE_ARRAY',
  'RLE_DICTIONARY',
  'BYTE_STREAM_SPLIT',
)
const convertedType = oneOf(
  'UTF8',
  'MAP',
  'MAP_KEY_VALUE',
  'LIST',
  'ENUM',
  'DECIMAL',
  'DATE',
  'TIME_MILLIS',
  'TIME_MICROS',
  'TIMESTAMP_MILLIS',
  'TIMESTAMP_MICROS',
  'UINT_8',
  'UINT_16',
  'UINT_32',
  'UINT_64',
  'INT_8',
  'INT_16',
  'INT_32',
  'INT_64',
  'JSON',
  'BSON',
  'INTERVAL',
)

const timeUnit = struct({}, { millis: [1, mark], micros: [2, mark], nanos: [3, mark] })
const clock = struct({ isUtc: [1, bool], unit: [2, timeUnit] }, {})
const annotation = struct(
  {},
  {
    string: [1, mark],
    map: [2, mark],
    list: [3, mark],
    enum: [4, mark],
    decimal: [5, struct({ scale: [1, i32], precision: [2, i32] }, {})],
    date: [6, mark],
    time: [7, clock],
    timestamp: [8, clock],
    integer: [10, struct({ bits: [1, i8], signed: [2, bool] }, {})],
    null: [11, mark],
    json: [12, mark],
    uuid: [14, mark],
    float16: [15, mark],
  },
)

const schemaElement = struct(
  { name: [4, text] },
  {
    physical: [1, physicalType],
    length: [2, i32],
    repetition: [3, oneOf('REQUIRED', 'OPTIONAL', 'REPEATED')],
    children: [5, i32],
    converted: [6, convertedType],
    scale: [7, i32],
    precision: [8, i32],
    annotation: [10, annotation],
  },
)

const statistics = struct(
  {},
  {
    signedGreatest: [1, binary],
    signedLeast: [2, binary],
    nulls: [3, i64],
    greatest: [5, binary],
    least: [6, binary],
  },
)

const chunk = struct(
  {
    physical: [1, physicalType],
    encodings: [2, list(encoding)],
    path: [3, list(text)],
    codec: [4, codec],
    entries: [5, i64],
    plainBytes: [6, i64],
    storedBytes: [7, i64],
    dataStart: [9, i64],
  },
  { dictionaryStart: [11, i64], statistics: [12, statistics] },
)

const chunkPlace = struct({}, { otherFile: [1, text], offset: [2, i64], chunk: [3, chunk], encrypted: [8, mark] })

const rowGroup = struct(
  { columns: [1, list(chunkPlace)], plainBytes: [2, i64], rows: [3, i64] },
  { start: [5, i64], storedBytes: [6, i64] },
)

export const footer = struct(
  { version: [1, i32], schema: [2, list(schemaElement)], rows: [3, i64], groups: [4, list(rowGroup)] },
  {
    keyValues: [5, list(struct({ key: [1, text] }, { value: [2, text] }))],
    createdBy: [6, text],
    orders: [7, list(struct({}, { byType: [1, mark] }))],
  },
)

const dataPage = struct(
  { entries: [1, i32], encoding: [2, encoding], definitionEncoding: [3, encoding], repetitionEncoding: [4, encoding] },
  {},
)
const dataPageV2 = struct(
  { entries: [1, i32], encoding: [4, encoding], definitionBytes: [5, i32], repetitionBytes: [6, i32] },
  { isCompressed: [7, bool] },
)

export const pageHeader = struct(
  { kind: [1, oneOf('DATA', 'INDEX', 'DICTIONARY', 'DATA_V2')], plainBytes: [2, i32], storedBytes: [3, i32] },
  {
    checksum: [4, i32],
    data: [5, dataPage],
    dictionary: [7, struct({ entries: [1, i32], encoding: [2, encoding] }, {})],
    dataV2: [8, dataPageV2],
  },
)

export type Annotation = ValueOf<typeof annotation>
export type Chunk = ValueOf<typeof chunk>
export type Encoding = ValueOf<typeof encoding>
export type Footer = ValueOf<typeof footer>
export type PageHeader = ValueOf<typeof pageHeader>
export type RowGroup = ValueOf<typeof rowGroup>
export type SchemaElement = ValueOf<typeof schemaElement>
export type Statistics = ValueOf<typeof statistics>

export function keyValue({ keyValues }: Footer, key: string): string | undefined {
  const entry = keyValues?.find((candidate) => candidate.key === key)
  return entry && (entry.value ?? '')
}
