// How a table's rows lie in its files, from its SerDe and properties.
import { say, type Localized } from '@penstock/core'
import type { Layout } from '../file-tables/host.ts'
import type { Description } from './description.ts'
import { COMPRESSIONS, type HiveFormat } from './manifest.ts'

export interface Serde {
  /** The Java classes of its SerDe and its input format. */
  readonly classes: readonly [string, string]
  /** The table's own win over the SerDe's. */
  readonly properties: ReadonlyMap<string, string>
}

const CLASSES: Readonly<Record<HiveFormat, readonly [string, string]>> = {
  orc: ['org.apache.hadoop.hive.ql.io.orc.OrcSerde', 'org.apache.hadoop.hive.ql.io.orc.OrcInputFormat'],
  parquet: [
    'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe',
    'org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat',
  ],
  text: ['org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe', 'org.apache.hadoop.mapred.TextInputFormat'],
}

export const COMPRESSION_PROPERTIES: Readonly<Partial<Record<HiveFormat, string>>> = {
  orc: 'orc.compress',
  parquet: 'parquet.compression',
}

/** Each of these changes what a text file means. */
export const TEXT_PROPERTIES = [
  'field.delim',
  'serialization.format',
  'collection.delim',
  'colelction.delim',
  'mapkey.delim',
  'escape.delim',
  'serialization.escape.crlf',
  'serialization.null.format',
  'serialization.encoding',
  'serialization.last.column.takes.rest',
  'hive.serialization.decode.binary.as.base64',
] as const

export function serdeOf({ facts, parameters, serdeParameters }: Description): Serde {
  const classes = [facts.get('SerDe Library') ?? '', facts.get('InputFormat') ?? ''] as const
  return { classes, properties: new Map([...serdeParameters, ...parameters]) }
}

export function newSerde(format: HiveFormat, properties: Readonly<Record<string, string>>): Serde {
  return { classes: CLASSES[format], properties: new Map(Object.entries(properties)) }
}

export function formatOf({ classes }: Serde): HiveFormat | undefined {
  return (Object.keys(CLASSES) as HiveFormat[]).find((format) => String(CLASSES[format]) === String(classes))
}

/** Only the first character counts, and a small number is the code of one. */
function separator(text: string | undefined, usual: string): string {
  if (!text) return usual
  return /^[+-]?\d+$/.test(text) && Number(text) >= -128 && Number(text) < 128
    ? String.fromCharCode(Number(text) & 0xff)
    : text[0]!
}

function textLayout(properties: ReadonlyMap<string, string>): Layout | Localized {
  const isSet = (key: string, value: string): boolean => properties.get(key)?.toLowerCase() === value
  const escape = properties.get('escape.delim')
  const separators = {
    delimiter: separator(properties.get('field.delim') ?? properties.get('serialization.format'), '\x01'),
    // Hive 2 spells it so.
    collectionDelimiter: separator(properties.get('collection.delim') ?? properties.get('colelction.delim'), '\x02'),
    mapKeyDelimiter: separator(properties.get('mapkey.delim'), '\x03'),
    escape: escape === undefined ? undefined : separator(escape, '\\'),
  }
  const [odd] =
    Object.entries({
      'hive.serialization.decode.binary.as.base64': isSet('hive.serialization.decode.binary.as.base64', 'false'),
      'textinputformat.record.delimiter': properties.has('textinputformat.record.delimiter'),
      'timestamp.formats': properties.has('timestamp.formats'),
    }).find(([, isOdd]) => isOdd) ?? []
  if (odd) return say(`it sets the property ${odd}`, `它设置了属性 ${odd}`)
  if (Object.values(separators).some((sign = '') => sign > '\x7f' || /[\r\n]/.test(sign)))
    return say('one of its separators is a line break, or outside ASCII', '它的某个分隔符是换行符或非 ASCII 字符')
  const settings = {
    ...separators,
    escapeLineBreaks: isSet('serialization.escape.crlf', 'true'),
    nullText: properties.get('serialization.null.format') ?? '\\N',
    encoding: properties.get('serialization.encoding'),
    skipLines: Number(properties.get('skip.header.line.count')) || undefined,
    footerLines: Number(properties.get('skip.footer.line.count')) || undefined,
    lastColumnTakesRest: isSet('serialization.last.column.takes.rest', 'true'),
    // As Hive does: a table may have more columns than its files, or fewer.
    raggedLines: 'pad-and-cut',
  } as const
  return { format: 'text', settings, match: 'position' }
}

/** Or else why only Hive can make sense of the files, as a clause. */
export function layoutOf(serde: Serde): Layout | Localized {
  const { classes, properties } = serde
  const format = formatOf(serde)
  if (!format) {
    const names = classes.map((name) => name.split('.').at(-1)).join(', ')
    return say(
      `it is not kept as ORC, Parquet or delimited text (${names})`,
      `它不是 ORC、Parquet 或分隔文本格式（${names}）`,
    )
  }
  if (format === 'text') return textLayout(properties)
  const named = properties.get(COMPRESSION_PROPERTIES[format]!)?.toLowerCase().replace('uncompressed', 'none')
  const compression = COMPRESSIONS[format].find((name) => name === named)
  const byPosition =
    format === 'orc'
      ? properties.get('orc.force.positional.evolution')?.toLowerCase() !== 'false'
      : properties.get('parquet.column.index.access')?.toLowerCase() === 'true'
  return { format, settings: { hive: true, compression }, match: byPosition ? 'position' : 'name' }
}
