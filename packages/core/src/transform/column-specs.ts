import * as z from 'zod'
import { option } from '../connector/options.ts'
import { say } from '../localized.ts'
import { column, into, name, names, newColumn, rowsOf, sql, text } from './fields.ts'
import type { TransformSpec } from './spec.ts'

const COLUMNS = say('Columns', '字段')
const kept = z.int().min(0).max(1_000).default(0)
const FOR_STARS = { option: 'method', is: ['partial'] }

export const COLUMN_SPECS = {
  select: {
    title: say('Select columns', '选择字段'),
    summary: say('Keep, drop, rename and reorder columns', '保留、删除、重命名字段并调整顺序'),
    group: 'columns',
    options: z.strictObject({
      columns: option(
        z
          .array(z.strictObject({ column, as: option(name.optional(), { label: say('Rename to', '重命名为') }) }))
          .default([]),
        {
          label: say('Columns, in order', '字段（按顺序）'),
          help: say('They come first, before any others that are kept.', '这些字段排在最前，其后是保留的其余字段。'),
        },
      ),
      others: option(z.enum(['keep', 'drop']).default('keep'), {
        label: say('Other columns', '其余字段'),
        choices: { keep: say('Keep', '保留'), drop: say('Drop', '删除') },
      }),
      drop: option(names.default([]), { label: say('Always drop', '始终删除'), picks: 'column' }),
    }),
  },
  compute: {
    title: say('Computed column', '计算字段'),
    summary: say('Add or replace columns with SQL expressions', '用 SQL 表达式新增或覆盖字段'),
    group: 'columns',
    options: z.strictObject({
      columns: rowsOf(COLUMNS, {
        name: option(name, { label: say('Name', '名称'), example: 'total' }),
        expression: option(sql, { label: say('Expression', '表达式'), sql: 'expression', example: 'price * quantity' }),
      }),
    }),
  },
  cast: {
    title: say('Cast', '类型转换'),
    summary: say('Change the types of columns, exactly', '精确转换字段类型'),
    group: 'columns',
    options: z.strictObject({
      columns: rowsOf(COLUMNS, { column, type: option(text.min(1), { label: say('Type', '类型'), picks: 'type' }) }),
      round: option(z.boolean().default(false), {
        label: say('Round to fit', '按需舍入'),
        help: say('Without it, a value that would lose digits does not fit.', '不开启时，会丢失精度的值视为无法转换。'),
      }),
      onFailure: option(z.enum(['reject', 'null']).default('reject'), {
        label: say('A value that does not fit', '无法转换的值'),
        choices: { reject: say('Rejects its row', '拒绝该行'), null: say('Becomes NULL', '置为 NULL') },
      }),
    }),
  },
  copy: {
    title: say('Copy column', '复制字段'),
    summary: say('Repeat a column under another name', '以另一个名称复制字段'),
    group: 'columns',
    options: z.strictObject({ columns: rowsOf(COLUMNS, { column, as: newColumn }) }),
  },
  replace: {
    title: say('Replace text', '替换文本'),
    summary: say('Find and replace within a column', '在字段中查找并替换'),
    group: 'columns',
    options: z.strictObject({
      column,
      find: option(text.min(1), { label: say('Find', '查找') }),
      replacement: option(text.default(''), { label: say('Replace with', '替换为') }),
      regex: option(z.boolean().default(false), {
        label: say('Regular expression', '正则表达式'),
        help: say(
          'The replacement may then use $1 to $9 for its groups.',
          '开启后，替换内容中可用 $1 到 $9 引用分组。',
        ),
      }),
      firstOnly: option(z.boolean().default(false), { label: say('First match only', '仅替换第一处') }),
      into,
    }),
  },
  split: {
    title: say('Split', '拆分字段'),
    summary: say('Cut a column into several at a separator', '按分隔符把一个字段拆成多个'),
    group: 'columns',
    options: z.strictObject({
      column,
      separator: option(text.min(1), { label: say('Separator', '分隔符'), example: ',' }),
      into: option(names.min(1), {
        label: say('New columns', '新字段'),
        help: say('The last takes all that is left.', '最后一个字段包含剩余的全部内容。'),
      }),
    }),
  },
  'regex-extract': {
    title: say('Regex extract', '正则提取'),
    summary: say('Take the groups of a regular expression', '提取正则表达式的分组'),
    group: 'columns',
    options: z.strictObject({
      column,
      pattern: option(text.min(1), { label: say('Regular expression', '正则表达式'), example: '(\\w+)-(\\d+)' }),
      into: option(names.min(1), {
        label: say('New columns, one for each group', '新字段（每个分组一个）'),
        help: say('They are NULL where nothing matches.', '没有匹配时为 NULL。'),
      }),
    }),
  },
  'json-path': {
    title: say('JSON path', 'JSON 提取'),
    summary: say('Take values out of JSON', '从 JSON 中提取值'),
    group: 'columns',
    options: z.strictObject({
      column,
      values: rowsOf(say('Values', '提取的值'), {
        path: option(text.min(1), { label: say('Path', '路径'), example: '$.user.name' }),
        as: newColumn,
        type: option(text.optional(), { label: say('Type', '类型'), picks: 'type', example: 'text' }),
      }),
    }),
  },
  mask: {
    title: say('Mask and hash', '脱敏与哈希'),
    summary: say('Hide personal data', '隐藏敏感数据'),
    group: 'columns',
    options: z.strictObject({
      columns: rowsOf(COLUMNS, {
        column,
        method: option(z.enum(['partial', 'email', 'sha256', 'md5', 'null']).default('partial'), {
          label: say('Method', '方式'),
          choices: {
            partial: say('Stars', '星号'),
            email: say('Email address', '邮箱地址'),
            sha256: say('SHA-256', 'SHA-256'),
            md5: say('MD5', 'MD5'),
            null: say('NULL', 'NULL'),
          },
        }),
        keepFirst: option(kept, { label: say('Keep first', '保留前几位'), when: FOR_STARS }),
        keepLast: option(kept, { label: say('Keep last', '保留后几位'), when: FOR_STARS }),
      }),
    }),
  },
} satisfies Record<string, TransformSpec>
