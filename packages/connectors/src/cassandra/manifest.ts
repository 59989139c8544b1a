import { option, say, type ConnectionOptions, type Manifest } from '@penstock/core'
import * as z from 'zod'
import { portOption, serverOptions, serverOptionsFromUrl } from '../sql/options.ts'

/** With their numbers on the wire. */
export const CONSISTENCY_LEVELS = {
  ANY: 0,
  ONE: 1,
  TWO: 2,
  THREE: 3,
  QUORUM: 4,
  ALL: 5,
  LOCAL_QUORUM: 6,
  EACH_QUORUM: 7,
  LOCAL_ONE: 10,
} as const

export type ConsistencyLevel = keyof typeof CONSISTENCY_LEVELS

const LEVEL_NAMES = Object.keys(CONSISTENCY_LEVELS) as ConsistencyLevel[]
/** Twenty years, the longest that Cassandra takes. */
const MOST_TTL_SECONDS = 630_720_000

const name = z.string().trim().min(1).max(255)
const keyColumns = z.array(name).max(32).optional()

const consistencyLevel = option(z.enum(LEVEL_NAMES).default('LOCAL_QUORUM'), {
  label: say('Consistency level', '一致性级别'),
  help: say('How many replicas must answer.', '需要多少个副本响应。'),
  choices: Object.fromEntries(LEVEL_NAMES.map((level) => [level, say(level, level)])),
})

const options = z.strictObject({
  host: option(z.string().trim().min(1).max(4_096), {
    label: say('Hosts', '主机'),
    help: say('One or more, separated by commas.', '可填写多个，用逗号分隔。'),
    address: true,
  }),
  port: portOption(9042),
  user: option(name.optional(), { label: say('User', '用户名') }),
  password: serverOptions.shape.password,
  database: option(name.optional(), {
    label: say('Default keyspace', '默认键空间（keyspace）'),
    help: say('A job can choose another.', '作业中可以选择其他键空间。'),
  }),
  tls: option(z.enum(['off', 'verify', 'verify-ca']).default('off'), {
    label: say('Encryption (TLS)', '加密（TLS）'),
    choices: {
      off: say('Off', '关闭'),
      verify: say('Required: verify certificate and host name', '必须启用：校验证书和主机名'),
      'verify-ca': say('Required: verify certificate only', '必须启用：仅校验证书'),
    },
  }),
  localDataCenter: option(name.optional(), {
    label: say('Local data centre', '本地数据中心'),
    help: say('By default, that of the first host that answers.', '默认为第一个响应的主机所在的数据中心。'),
    advanced: true,
  }),
  tlsCa: serverOptions.shape.tlsCa,
  tlsCert: serverOptions.shape.tlsCert,
  tlsKey: serverOptions.shape.tlsKey,
})

const sourceOptions = z.strictObject({
  column: option(z.array(name).min(1).max(4_096).optional(), {
    label: say('Columns', '读取的列'),
    help: say(
      'Names, writetime(name), ttl(name), or * for all. By default, all.',
      '列名、writetime(列名)、ttl(列名)，或用 * 表示所有列。默认读取所有列。',
    ),
  }),
  consistencyLevel,
  writeTime: option(z.boolean().default(false), {
    label: say('Add each row’s write time', '添加每行的写入时间'),
    help: say(
      'As the column _writetime, which can be the cursor of an incremental job.',
      '列名为 _writetime，可用作增量作业的增量字段。',
    ),
  }),
  allowFiltering: option(z.boolean().default(false), {
    label: say('Allow filtering', '允许服务端过滤'),
    help: say('Lets a filter use columns that have no index.', '即 ALLOW FILTERING，允许过滤条件使用没有索引的列。'),
  }),
  fetchSize: option(z.int().min(1).max(100_000).optional(), {
    label: say('Rows per page', '每页行数'),
    help: say('By default, about a megabyte of them.', '默认每页约 1 MB。'),
    advanced: true,
  }),
})

const sinkOptions = z.strictObject({
  partitionKey: option(keyColumns, {
    label: say('Partition key', '分区键'),
    help: say(
      'Of a created table. By default, the first column of the source’s key.',
      '用于新建的表，默认为源表主键的第一列。',
    ),
  }),
  clusteringKey: option(keyColumns, {
    label: say('Clustering key', '聚簇键'),
    help: say(
      'Each column may end in DESC. By default, the rest of the source’s key.',
      '列名后可加 DESC，默认为源表主键的其余列。',
    ),
  }),
  ttl: option(z.int().min(0).max(MOST_TTL_SECONDS).optional(), {
    label: say('Time to live (seconds)', '存活时间 TTL（秒）'),
    help: say('0 is for ever. By default, the table’s own.', '0 表示永不过期，默认使用表自身的设置。'),
  }),
  nulls: option(z.enum(['clear', 'unset']).default('clear'), {
    label: say('An appended NULL', '追加写入的 NULL'),
    help: say('In upsert and repair it always clears.', '更新插入和修复时总是清除原值。'),
    choices: {
      clear: say('Clears the stored value', '清除已有的值'),
      unset: say('Leaves the stored value (unset)', '保留已有的值（unset）'),
    },
  }),
  consistencyLevel,
  fineTimes: option(z.enum(['text', 'timestamp']).default('text'), {
    label: say('Times finer than a millisecond', '精度高于毫秒的时间'),
    choices: {
      text: say('Create as text, with every digit', '建为 text，保留全部位数'),
      timestamp: say('Create as timestamp, in milliseconds', '建为 timestamp，精确到毫秒'),
    },
  }),
  concurrency: option(z.int().min(1).max(1_024).default(128), {
    label: say('Writes in flight', '并发写入数'),
    help: say('For each table.', '按每张表计。'),
    advanced: true,
  }),
})

export type CassandraOptions = z.output<typeof options>
export type SourceOptions = z.output<typeof sourceOptions>
export type SinkOptions = z.output<typeof sinkOptions>
export { sinkOptions, sourceOptions }

/** A URL has room for one port, so hosts with others go in its `host` parameter. */
function fromUrl(url: URL): ConnectionOptions {
  const { username, keyspace, ...given } = serverOptionsFromUrl(url)
  return { ...given, user: given.user ?? username, database: given.database ?? keyspace }
}

export const cassandraManifest: Manifest<typeof options> = {
  id: 'cassandra',
  title: 'Cassandra',
  urlSchemes: ['cassandra'],
  options,
  fromUrl,
  levels: ['database'],
  levelNames: { database: say('Keyspace', '键空间') },
  names: { maxLength: 48, unit: 'characters', refused: /\W/gu },
  columnNames: { maxLength: 255, unit: 'characters', refused: /\p{Cc}/gu },
  sql: { backslashEscapes: false, lineComment: '--|//' },
  source: { queries: false, splitsItself: true, options: sourceOptions },
  sink: {
    modes: ['append', 'overwrite', 'upsert', 'require-empty'],
    options: sinkOptions,
    idempotent: true,
    guarantee: say(
      'Each row is stored once, by its key. Part of a failed run may show until it is run again.',
      '每行按主键只保存一次；失败的运行在重试之前可能已有部分数据可见。',
    ),
    commonTypes: [
      'text',
      'int',
      'bigint',
      'varint',
      'decimal',
      'double',
      'boolean',
      'timestamp',
      'date',
      'uuid',
      'blob',
    ],
  },
}
