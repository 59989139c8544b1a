import { isTimeZone, option, parseTypeText, say, type ConnectionOptions, type Manifest } from '@penstock/core'
import * as z from 'zod'
import { serverOptions, serverOptionsFromUrl } from '../sql/options.ts'

export const DEFAULT_PORT = 6667

const name = z.string().trim().min(1).max(255)
const names = z.array(name).max(4_096).optional()
const bytes = z
  .int()
  .min(1_024)
  .max(2 ** 30)
const milliseconds = z.int().min(0).max(3_600_000)
/** Text, since a time in nanoseconds has more digits than a JSON number keeps. */
const timeBound = z.union([z.string().trim().min(1).max(64), z.int().transform(String)]).optional()

const options = z.strictObject({
  nodeUrls: option(z.string().trim().min(1).max(4_096), {
    label: say('Nodes', '节点地址'),
    help: say(
      'Such as host1:6667,host2:6667. If one is down, the next is used.',
      '例如 host1:6667,host2:6667，某个节点不可用时会改用下一个。',
    ),
    address: true,
  }),
  user: option(name.default('root'), { label: say('User', '用户名') }),
  password: serverOptions.shape.password,
  sqlDialect: option(z.enum(['tree', 'table']).default('tree'), {
    label: say('Data model', '数据模型'),
    choices: { tree: say('Tree', '树模型'), table: say('Table', '表模型') },
  }),
  database: serverOptions.shape.database,
  zoneId: option(
    z.string().trim().max(64).refine(isTimeZone, { error: 'use a zone such as Asia/Shanghai or +08:00' }).optional(),
    {
      label: say('Time zone of SQL', 'SQL 时区'),
      help: say(
        'For times written in queries and filters. By default, UTC.',
        '用于查询和过滤条件中书写的时间，默认为 UTC。',
      ),
      advanced: true,
    },
  ),
  connectionTimeoutMs: option(milliseconds.min(1).default(10_000), {
    label: say('Connection timeout (ms)', '连接超时（毫秒）'),
    advanced: true,
  }),
  enableRpcCompression: option(z.boolean().default(false), {
    label: say('RPC compression', 'RPC 压缩'),
    help: say(
      'It must match the server’s dn_rpc_thrift_compression_enable.',
      '必须与服务器的 dn_rpc_thrift_compression_enable 一致。',
    ),
    advanced: true,
  }),
  enableCacheLeader: option(z.boolean().default(true), {
    label: say('Follow redirects', '缓存 Leader 节点'),
    help: say('Sends each device’s data to the node that leads it.', '将每个设备的数据直接发送到其 Leader 节点。'),
    advanced: true,
  }),
  thriftBufferSize: option(bytes.optional(), {
    label: say('Thrift buffer (bytes)', 'Thrift 缓冲区大小（字节）'),
    advanced: true,
  }),
  thriftMaxFrameSize: option(bytes.optional(), {
    label: say('Largest Thrift frame (bytes)', 'Thrift 最大帧大小（字节）'),
    advanced: true,
  }),
  version: option(z.enum(['V_1_0', 'V_0_13', 'V_0_12']).default('V_1_0'), {
    label: say('SQL version', 'SQL 语义版本'),
    choices: { V_1_0: say('1.0 and later', '1.0 及以上'), V_0_13: say('0.13', '0.13'), V_0_12: say('0.12', '0.12') },
    advanced: true,
  }),
  tls: option(z.enum(['off', 'verify']).default('off'), {
    label: say('Encryption (TLS)', '加密（TLS）'),
    choices: {
      off: say('Off', '关闭'),
      verify: say('Required: verify certificate and host name', '必须启用：校验证书和主机名'),
    },
    advanced: true,
  }),
  tlsCa: serverOptions.shape.tlsCa,
})

const sourceOptions = z.strictObject({
  schema: option(
    z
      .record(
        name,
        z
          .string()
          .refine((text) => parseTypeText(text), { error: 'use a type such as timestamp, bigint, double or string' }),
      )
      .optional(),
    {
      label: say('Names and types', '字段名称和类型'),
      help: say(
        'For the result’s columns, by position. By default they are the server’s.',
        '按位置对应查询结果的各列，默认使用服务器返回的名称和类型。',
      ),
    },
  ),
  lowerBound: option(timeBound, { label: say('Earliest time', '时间下界') }),
  upperBound: option(timeBound, { label: say('Latest time', '时间上界') }),
  numPartitions: option(z.int().min(1).max(1_024).optional(), { label: say('Splits by time', '按时间切分的份数') }),
  fetchSize: option(z.int().min(1).max(10_000_000).optional(), {
    label: say('Rows per fetch', '单次获取的行数'),
    advanced: true,
  }),
})

const sinkOptions = z.strictObject({
  storageGroup: option(name.optional(), {
    label: say('Storage group', '存储组'),
    help: say(
      'Tree model: the path that devices go under. Table model: the database.',
      '树模型：设备路径的前缀；表模型：数据库。',
    ),
  }),
  keyDevice: option(name.optional(), {
    label: say('Device field', '设备字段'),
    help: say(
      'Tree model: it names each row’s device. Table model: it names its table.',
      '树模型：指定每行的设备；表模型：指定每行写入的表。',
    ),
  }),
  keyTimestamp: option(name.optional(), {
    label: say('Time field', '时间字段'),
    help: say('Without one, rows get the time of the run.', '不指定时使用处理时间。'),
  }),
  keyMeasurementFields: option(names, {
    label: say('Measurements', '测点字段'),
    help: say('By default, all other fields.', '默认为其余所有字段。'),
  }),
  keyTagFields: option(names, { label: say('Tags', '标签字段') }),
  keyAttributeFields: option(names, { label: say('Attributes', '属性字段') }),
  batchSize: option(z.int().min(1).max(10_000_000).optional(), {
    label: say('Rows per write', '每批写入的行数'),
    advanced: true,
  }),
  batchIntervalMs: option(milliseconds.min(1).optional(), {
    label: say('Longest wait for a full batch (ms)', '凑满一批的最长等待时间（毫秒）'),
    advanced: true,
  }),
  maxRetries: option(z.int().min(0).max(100).optional(), {
    label: say('Retries of a write', '写入重试次数'),
    advanced: true,
  }),
  retryBackoffMultiplierMs: option(milliseconds.optional(), {
    label: say('Retry wait, per attempt (ms)', '重试退避乘数（毫秒）'),
    advanced: true,
  }),
  maxRetryBackoffMs: option(milliseconds.optional(), {
    label: say('Longest retry wait (ms)', '最长重试等待时间（毫秒）'),
    advanced: true,
  }),
})

export type IotdbOptions = z.output<typeof options>
export type IotdbSourceOptions = z.output<typeof sourceOptions>
export type IotdbSinkOptions = z.output<typeof sinkOptions>

/** A database outside `root` can only be of the table model. */
function fromUrl(url: URL): ConnectionOptions {
  const { host: _, port: __, ...given } = serverOptionsFromUrl(url)
  const isTable = typeof given.database === 'string' && !/^root(?:\.|$)/.test(given.database)
  return { nodeUrls: url.host || undefined, ...(isTable && { sqlDialect: 'table' }), ...given }
}

export const iotdbManifest: Manifest<typeof options> = {
  id: 'iotdb',
  title: 'IoTDB',
  urlSchemes: ['iotdb'],
  options,
  fromUrl,
  levels: ['database'],
  seriesModel: ({ sqlDialect }) => (sqlDialect === 'table' ? 'table' : 'tree'),
  names: { maxLength: 255, unit: 'characters', refused: /\p{Cc}/gu },
  sql: { backslashEscapes: false, backticks: true },
  source: { queries: true, options: sourceOptions },
  sink: {
    modes: ['append', 'overwrite', 'upsert', 'require-empty'],
    options: sinkOptions,
    idempotent: true,
    growsColumns: true,
    guarantee: say(
      'Each point is stored once, by its device and time. Part of a failed run may show until it is run again.',
      '每个数据点按设备和时间只保存一次；失败的运行在重试之前可能已有部分数据可见。',
    ),
    commonTypes: ['BOOLEAN', 'INT32', 'INT64', 'FLOAT', 'DOUBLE', 'STRING', 'TEXT', 'BLOB', 'DATE', 'TIMESTAMP'],
  },
}
