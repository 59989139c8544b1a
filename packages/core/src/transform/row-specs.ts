import * as z from 'zod'
import { ROW_KINDS } from '../batch/column.ts'
import { option } from '../connector/options.ts'
import { say } from '../localized.ts'
import { column, into, name, names, rowsOf, sql, text } from './fields.ts'
import type { TransformSpec } from './spec.ts'

export const ROW_SPECS = {
  filter: {
    title: say('Filter rows', '过滤行'),
    summary: say('Keep the rows that meet a condition', '保留满足条件的行'),
    group: 'rows',
    options: z.strictObject({
      condition: option(sql, {
        label: say('Keep rows where', '保留条件'),
        help: say('A row for which it is NULL is dropped.', '条件结果为 NULL 的行会被丢弃。'),
        sql: 'expression',
        example: 'amount > 0',
      }),
    }),
  },
  validate: {
    title: say('Validate', '数据校验'),
    summary: say('Check rows, and send those that fail another way', '校验每一行，并单独输出未通过的行'),
    group: 'rows',
    outputs: ['out', 'failed'],
    options: z.strictObject({
      rules: rowsOf(say('Rules', '规则'), {
        condition: option(sql, {
          label: say('Must hold', '必须满足'),
          help: say('NULL fails it.', '结果为 NULL 视为未通过。'),
          sql: 'expression',
          example: "email like '%@%'",
        }),
        message: option(text.optional(), { label: say('Message', '提示信息') }),
      }),
      errorColumn: option(name.default('_error'), { label: say('Column for the reason', '原因字段'), advanced: true }),
    }),
  },
  explode: {
    title: say('Explode', '展开为多行'),
    summary: say('Make a row for each element of a list', '把列表的每个元素展开为一行'),
    group: 'rows',
    options: z.strictObject({
      column,
      separator: option(text.min(1).optional(), {
        label: say('Separator, for text', '分隔符（用于文本）'),
        example: ',',
      }),
      into,
      position: option(name.optional(), {
        label: say('Column for the position', '序号字段'),
        help: say('It counts from 1.', '从 1 开始计数。'),
      }),
      keepEmpty: option(z.boolean().default(true), { label: say('Keep rows with no elements', '保留没有元素的行') }),
    }),
  },
  deduplicate: {
    title: say('Deduplicate', '去重'),
    summary: say('Keep one row for each key', '每个键只保留一行'),
    group: 'rows',
    needsAllRows: say(
      'A duplicate may come in a later run. Upsert into the target by that key instead.',
      '重复的行可能在之后的运行中到达。请改为按该键更新插入目标表。',
    ),
    options: z.strictObject({
      keys: option(names.default([]), {
        label: say('Key', '去重键'),
        help: say('Left empty, whole rows are compared.', '留空则比较整行。'),
        picks: 'column',
      }),
      by: option(name.optional(), { label: say('Choose the row by', '按此字段选择保留的行'), picks: 'column' }),
      keep: option(z.enum(['greatest', 'least']).default('greatest'), {
        label: say('Keep', '保留'),
        choices: { greatest: say('The greatest', '最大的'), least: say('The least', '最小的') },
      }),
    }),
  },
  'row-kind-filter': {
    title: say('Row-kind filter', '变更类型过滤'),
    summary: say('Keep inserts, updates or deletes', '按插入、更新、删除筛选行'),
    group: 'rows',
    options: z.strictObject({
      kinds: option(z.array(z.enum(ROW_KINDS)).min(1).default(['insert', 'update-after']), {
        label: say('Keep', '保留'),
        choices: {
          insert: say('Insert', '插入'),
          'update-before': say('Update, old row', '更新前'),
          'update-after': say('Update, new row', '更新后'),
          delete: say('Delete', '删除'),
        },
      }),
    }),
  },
} satisfies Record<string, TransformSpec>
