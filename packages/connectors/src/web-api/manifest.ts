import { option, parseJsonPath, say, type Manifest } from '@penstock/core'
import { readOptions } from '@penstock/formats/options'
import * as z from 'zod'
import { connectionOptions, fromUrl } from './options.ts'

const name = z.string().trim().min(1).max(255)
const jsonPath = z
  .string()
  .trim()
  .max(1_024)
  .refine((text) => parseJsonPath(text), { error: 'use a path such as data.items or $.rows[-1].id' })
  .optional()
const path = z
  .string()
  .trim()
  .max(8_192)
  .refine((text) => !/^(?:[a-z][a-z\d+.-]*:)?\/\/|#/i.test(text), {
    error: 'give only what follows the connection’s address, such as /users',
  })
  .optional()

const paged = (...is: string[]): { option: string; is: string[] } => ({ option: 'paging', is })

const sourceOptions = z.strictObject({
  path: option(path, {
    label: say('Path', '路径'),
    help: say('After the connection’s address. By default, the table’s name.', '接在数据源地址之后，默认为表名。'),
    example: '/users',
    fillable: true,
  }),
  records: option(jsonPath, {
    label: say('JSON path of the rows', '数据行的 JSON 路径'),
    help: say('By default, the reply’s list.', '默认为响应中的列表。'),
    example: '$.data.items',
  }),
  method: option(z.enum(['get', 'post']).default('get'), {
    label: say('Method', '请求方法'),
    choices: { get: say('GET', 'GET'), post: say('POST', 'POST') },
  }),
  body: option(z.string().trim().min(1).max(1_000_000).optional(), {
    label: say('Body (JSON)', '请求体（JSON）'),
    multiline: true,
    example: '{"status": "open"}',
    when: { option: 'method', is: ['post'] },
  }),
  paging: option(z.enum(['auto', 'page', 'offset', 'cursor', 'link', 'none']).default('auto'), {
    label: say('Paging', '分页方式'),
    choices: {
      auto: say('Follow next links, if any', '自动跟随下一页链接'),
      page: say('Page number', '页码'),
      offset: say('Offset', '偏移量'),
      cursor: say('Cursor', '游标'),
      link: say('Next link at a path', '指定下一页链接'),
      none: say('None: one reply', '不分页（none）'),
    },
  }),
  pageParameter: option(name.optional(), {
    label: say('Paging parameter', '分页参数名'),
    help: say('By default page, offset or cursor.', '默认为 page、offset 或 cursor。'),
    when: paged('page', 'offset', 'cursor'),
  }),
  firstPage: option(z.int().min(0).optional(), {
    label: say('First page or offset', '起始值'),
    help: say('By default, pages at 1 and offsets at 0.', '默认页码从 1 开始，偏移量从 0 开始。'),
    when: paged('page', 'offset'),
  }),
  next: option(jsonPath, {
    label: say('JSON path of the cursor or link', '下一页游标或链接的 JSON 路径'),
    example: '$.meta.next',
    when: paged('cursor', 'link'),
  }),
  pageSize: option(z.int().min(1).max(10_000_000).optional(), {
    label: say('Rows per page', '每页行数'),
    when: paged('page', 'offset', 'cursor', 'link'),
  }),
  sizeParameter: option(name.optional(), {
    label: say('Parameter of the page size', '每页行数的参数名'),
    help: say('By default, limit.', '默认为 limit。'),
    when: paged('page', 'offset', 'cursor', 'link'),
  }),
  parameters: option(z.record(name, z.union([z.string().max(8_192), z.int(), z.boolean()])).optional(), {
    label: say('URL parameters', 'URL 参数'),
    adds: say('Add a parameter', '添加参数'),
    pairs: true,
    fillable: true,
    advanced: true,
  }),
  pagingIn: option(z.enum(['url', 'body']).optional(), {
    label: say('Paging parameters go in', '分页参数的位置'),
    help: say('By default, the body if there is one.', '默认在有请求体时放入请求体。'),
    choices: { url: say('The URL', 'URL'), body: say('The body', '请求体') },
    when: { option: 'method', is: ['post'] },
    advanced: true,
  }),
  hasMore: option(jsonPath, {
    label: say('JSON path of "has more"', '“还有下一页”的 JSON 路径'),
    help: say('Usual names, such as has_more, are found.', '可自动识别 has_more 等常见名称。'),
    advanced: true,
  }),
  total: option(jsonPath, {
    label: say('JSON path of the total', '总行数的 JSON 路径'),
    help: say(
      'Fewer rows than this fail the table. Usual names are found; none turns that off.',
      '读到的行数少于该值时该表失败。可自动识别常见名称；填 none 则不检查。',
    ),
    advanced: true,
  }),
  maxPages: option(z.int().min(1).max(1_000_000).default(100_000), {
    label: say('Most pages', '最大页数'),
    help: say('More than this fails the table.', '超过该页数时该表失败。'),
    advanced: true,
  }),
  samplePages: option(z.int().min(1).max(10_000).default(10), {
    label: say('Pages to find columns in', '用于推断字段的页数'),
    advanced: true,
  }),
  encoding: option(readOptions.shape.encoding, {
    label: say('Encoding', '字符编码'),
    help: say('By default, UTF-8.', '默认为 UTF-8。'),
    example: 'GBK',
    advanced: true,
  }),
  types: option(readOptions.shape.types, {
    label: say('Column types', '字段类型'),
    help: say(
      'For columns that are misread, or that the first pages lack.',
      '用于类型推断有误或未出现在前几页中的字段。',
    ),
    adds: say('Add a column', '添加字段'),
    pairs: true,
    picks: 'type',
    advanced: true,
  }),
})

const batched = { option: 'sendAs', is: ['array', 'lines'] }

const sinkOptions = z.strictObject({
  path: option(path, {
    label: say('Path', '路径'),
    help: say('After the connection’s address. {table} is the table’s name.', '接在数据源地址之后，{table} 表示表名。'),
    example: '/import/{table}',
    fillable: true,
  }),
  method: option(z.enum(['post', 'put', 'patch']).default('post'), {
    label: say('Method', '请求方法'),
    choices: { post: say('POST', 'POST'), put: say('PUT', 'PUT'), patch: say('PATCH', 'PATCH') },
  }),
  sendAs: option(z.enum(['array', 'lines', 'object']).default('array'), {
    label: say('Body', '请求体'),
    choices: {
      array: say('A JSON list of rows', 'JSON 列表（多行）'),
      lines: say('JSON Lines', 'JSON Lines'),
      object: say('One row, as an object', '单个 JSON 对象（每次一行）'),
    },
  }),
  batchSize: option(z.int().min(1).max(100_000).default(500), {
    label: say('Rows per request', '每个请求的行数'),
    when: batched,
  }),
  wrapIn: option(name.optional(), {
    label: say('Wrap in the key', '外层键名'),
    help: say('The body is then {"rows": …}.', '请求体将形如 {"rows": …}。'),
    example: 'rows',
    when: { option: 'sendAs', is: ['array', 'object'] },
    advanced: true,
  }),
  batchBytes: option(
    z
      .int()
      .min(256)
      .max(32 << 20)
      .default(1_000_000),
    { label: say('Bytes per request', '每个请求的字节数上限'), advanced: true },
  ),
  requestsAtOnce: option(z.int().min(1).max(16).default(1), {
    label: say('Requests at once', '并发请求数'),
    help: say('With more than one, rows may arrive out of order.', '大于 1 时，数据行可能乱序到达。'),
    advanced: true,
  }),
  acceptedWhen: option(
    z
      .string()
      .trim()
      .max(1_024)
      .refine((text) => text === 'status' || parseJsonPath(/^([^=]+?)\s*=/.exec(text)?.[1] ?? '['), {
        error: 'write a path and its value, such as code=1, or the word status',
      })
      .optional(),
    {
      label: say('Accepted when', '成功条件'),
      help: say(
        'By default, a 2xx reply that reports no error. With status, any 2xx reply.',
        '默认为未报告错误的 2xx 响应；填 status 则任何 2xx 响应都算成功。',
      ),
      example: 'code=1',
      advanced: true,
    },
  ),
})

export type HttpSourceOptions = z.output<typeof sourceOptions>
export type HttpSinkOptions = z.output<typeof sinkOptions>

export { sinkOptions as httpSinkOptions, sourceOptions as httpSourceOptions }

export const httpManifest: Manifest<typeof connectionOptions> = {
  id: 'http',
  title: 'HTTP',
  urlSchemes: ['https', 'http'],
  options: connectionOptions,
  fromUrl,
  settingsInFragment: true,
  levels: [],
  names: { maxLength: 255, unit: 'characters' },
  source: {
    queries: false,
    options: sourceOptions,
    definesTables: {},
    mayHaveEffect: ({ method }) => method === 'post',
  },
  sink: {
    modes: ['append'],
    options: sinkOptions,
    messages: {},
    guarantee: say(
      'Each row is sent at least once. After a crash or a retry, the last requests may arrive twice.',
      '每行至少发送一次；崩溃或重试后，最后的请求可能重复送达。',
    ),
    commonTypes: [],
  },
}
