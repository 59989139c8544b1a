import { option, optionFields, say, type ConnectionOptions, type Manifest, type OptionHints } from '@penstock/core'
import { writeOptions } from '@penstock/formats/options'
import * as z from 'zod'
import { FILE_GUARANTEE, NO_UPSERT, rowsPerFileOption } from '../file-tables/options.ts'
import { portOption, serverOptions, serverOptionsFromUrl } from '../sql/options.ts'
import { s3Options, webHdfsOptions, type S3Options } from '../storage/options.ts'

/** Folded away, since most users of Hive need none of these. */
function s3Option<Name extends keyof S3Options>(name: Name): (typeof s3Options.shape)[Name] {
  const hints: OptionHints = optionFields({ options: s3Options }).find((field) => field.name === name)!
  return option(s3Options.shape[name], { ...hints, advanced: true })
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
  endpoint: s3Option('endpoint'),
  region: s3Option('region'),
  accessKey: s3Option('accessKey'),
  secretKey: s3Option('secretKey'),
})

export const HIVE_FORMATS = ['orc', 'parquet', 'text'] as const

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
