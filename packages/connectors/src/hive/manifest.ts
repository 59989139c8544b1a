import { option, optionFields, say, type ConnectionOptions, type Manifest, type OptionHints } from '@penstock/core'
import { writeOptions, type Compression } from '@penstock/formats/options'
import * as z from 'zod'
import { FILE_GUARANTEE, NO_UPSERT, rowsPerFileOption } from '../file-tables/options.ts'
import { portOption, serverOptions, serverOptionsFromUrl } from '../sql/options.ts'
import { s3Options, webHdfsOptions } from '../storage/options.ts'

const s3Hints = new Map(optionFields({ options: s3Options }).map((field): [string, OptionHints] => [field.name, field]))

/** Most users of Hive need none of S3's options. */
function folded<Schema extends z.ZodType>(schema: Schema, name: string): Schema {
  return option(schema, { ...s3Hints.get(name)!, advanced: true })
}

const options = z.strictObject({
  host: serverOptions.shape.host,
  port: portOption(10_000),
  user: option(serverOptions.shape.user.optional(), {
    label: say('User', '用户名'),
    help: say('A server with no authentication needs none.', '未启用认证的服务器可以留空。'),
  }),
  password: serverOptions.shape.password,
  database: serverOptions.shape.database,
  tls: option(z.enum(['off', 'verify', 'verify-ca']).default('off'), {
    label: say('Encryption (TLS)', '加密（TLS）'),
    choices: {
      off: say('Off', '关闭'),
      verify: say('Required: verify certificate and host name', '必须启用：校验证书和主机名'),
      'verify-ca': say('Required: verify certificate only', '必须启用：仅校验证书'),
    },
    advanced: true,
  }),
  tlsCa: serverOptions.shape.tlsCa,
  nameNodes: option(webHdfsOptions.shape.nameNodes.optional(), {
    label: say('NameNodes (WebHDFS)', 'NameNode（WebHDFS）'),
    help: say(
      'HTTP addresses, such as nn1:9870,nn2:9870. By default, the host in the table’s location, on port 9870.',
      'HTTP 地址，例如 nn1:9870,nn2:9870。默认使用表位置中的主机和 9870 端口。',
    ),
    address: true,
    advanced: true,
  }),
  hdfsUser: option(webHdfsOptions.shape.hdfsUser, {
    label: say('HDFS user', 'HDFS 用户'),
    help: say('By default, the Hive user.', '默认为 Hive 用户。'),
    advanced: true,
  }),
  endpoint: folded(s3Options.shape.endpoint, 'endpoint'),
  region: folded(s3Options.shape.region, 'region'),
  accessKey: folded(s3Options.shape.accessKey, 'accessKey'),
  secretKey: folded(s3Options.shape.secretKey, 'secretKey'),
})

const HIVE_FORMATS = ['orc', 'parquet', 'text'] as const

/** Those that Hive 2 to 4 all read, with no native library installed. The first is the default. */
export const COMPRESSIONS: Readonly<Record<HiveFormat, readonly Compression[]>> = {
  orc: ['zlib', 'snappy', 'lz4', 'none'],
  parquet: ['snappy', 'gzip', 'none'],
  text: ['none', 'gzip'],
}

export const hiveSinkOptions = z.strictObject({
  format: option(z.enum(HIVE_FORMATS).default('orc'), {
    label: say('Storage type', '存储类型'),
    help: say('For a table that is created. One that exists keeps its own.', '用于新建的表；已有的表保持原有格式。'),
    choices: { orc: say('ORC', 'ORC'), parquet: say('Parquet', 'Parquet'), text: say('Text', '文本') },
  }),
  rowsPerFile: rowsPerFileOption,
  compression: writeOptions.shape.compression,
})

export type HiveOptions = z.output<typeof options>
export type HiveSinkOptions = z.output<typeof hiveSinkOptions>
export type HiveFormat = (typeof HIVE_FORMATS)[number]

/** A JDBC URL has its options after the database, as in `/sales;ssl=true`. */
function fromUrl(given: URL): ConnectionOptions {
  const url = new URL(given)
  const [path = '', ...pairs] = url.pathname.split(';')
  url.pathname = path
  for (const [name, value] of new URLSearchParams(pairs.join('&'))) url.searchParams.set(name, value)
  return serverOptionsFromUrl(url)
}

export const hiveManifest: Manifest<typeof options> = {
  id: 'hive',
  title: 'Hive',
  urlSchemes: ['hive', 'hive2'],
  options,
  fromUrl,
  levels: ['database'],
  names: { maxLength: 128, unit: 'characters', refused: /\W/g, lowerCase: true },
  // Hive expands ${…} even within quotes.
  columnNames: {
    maxLength: 128,
    unit: 'characters',
    refused: /[.:,\p{Cc}]|\$(?=\{)/gu,
    lowerCase: true,
    caseBlindColumns: true,
  },
  sql: { backslashEscapes: true },
  source: { queries: true },
  sink: {
    modes: ['append', 'overwrite', 'require-empty'],
    whyNot: { upsert: NO_UPSERT },
    options: hiveSinkOptions,
    compressions: COMPRESSIONS,
    partitions: true,
    filesOnly: true,
    guarantee: FILE_GUARANTEE,
    commonTypes: [
      'boolean',
      'int',
      'bigint',
      'decimal(18,2)',
      'double',
      'string',
      'varchar(255)',
      'binary',
      'date',
      'timestamp',
    ],
  },
}
