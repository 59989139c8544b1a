import * as z from 'zod'
import { option } from '../connector/options.ts'
import { say } from '../localized.ts'
import { name, names, newColumn, rowsOf, sql, tableName } from './fields.ts'
import type { TransformSpec } from './spec.ts'

const matching = {
  on: rowsOf(say('Match on', '关联条件'), {
    left: option(name, { label: say('Left column', '左表字段'), picks: 'column' }),
    right: option(name, { label: say('Right column', '右表字段'), picks: 'right-column' }),
  }),
  columns: option(names.default([]), {
    label: say('Columns to take from the right', '取自右表的字段'),
    help: say('Left empty, all but those matched on.', '留空则取关联字段以外的全部字段。'),
    picks: 'right-column',
  }),
  prefix: option(z.string().max(64).optional(), {
    label: say('Prefix for their names', '右表字段前缀'),
    advanced: true,
  }),
}

export const ONE_WATERMARK = say(
  'Merged tables would share one watermark. Merge them in the source instead, as shards or by a name pattern.',
  '合并后的表只能共用一个水位。请改为在来源中用分片或表名通配符合并。',
)

export const originColumn = option(name.optional(), { label: say('Column for each row’s table', '来源表名字段') })

export const COMBINE_SPECS = {
  join: {
    title: say('Join', '关联'),
    summary: say('Pair the rows of two tables', '按条件关联两张表'),
    group: 'combine',
    inputs: ['left', 'right'],
    needsAllRows: say(
      'A match that arrives later would never reach rows that were already read. Use a lookup instead.',
      '之后才出现的匹配行无法关联到已读取的行。请改用查找。',
    ),
    options: z.strictObject({
      type: option(z.enum(['left', 'inner', 'right', 'full', 'semi', 'anti']).default('left'), {
        label: say('Rows to keep', '关联方式'),
        choices: {
          left: say('Every left row (left join)', '左表全部行（左连接）'),
          inner: say('Matches only (inner join)', '仅匹配的行（内连接）'),
          right: say('Every right row (right join)', '右表全部行（右连接）'),
          full: say('Every row of both (full join)', '两表全部行（全连接）'),
          semi: say('Left rows that have a match', '有匹配的左表行'),
          anti: say('Left rows that have none', '没有匹配的左表行'),
        },
      }),
      ...matching,
    }),
  },
  lookup: {
    title: say('Lookup', '查找'),
    summary: say('Add columns from the one matching row of another table', '从另一张表的唯一匹配行补充字段'),
    group: 'combine',
    inputs: ['left', 'right'],
    options: z.strictObject({
      ...matching,
      onMissing: option(z.enum(['null', 'reject']).default('null'), {
        label: say('A row with no match', '没有匹配的行'),
        choices: { null: say('Gets NULLs', '补 NULL'), reject: say('Is rejected', '拒绝该行') },
      }),
    }),
  },
  union: {
    title: say('Union', '合并行'),
    summary: say('Put the rows of all incoming tables into one', '把所有输入表的行合并为一张表'),
    group: 'combine',
    takes: 'all',
    needsAllRows: ONE_WATERMARK,
    options: z.strictObject({ name: tableName, originColumn }),
  },
  aggregate: {
    title: say('Aggregate', '聚合'),
    summary: say('Count, sum and more, by group', '按分组计数、求和等'),
    group: 'combine',
    needsAllRows: say(
      'Its totals would cover only the new rows. Remove the cursor and overwrite the target.',
      '聚合结果将只包含新增的行。请移除增量字段并覆盖目标表。',
    ),
    options: z.strictObject({
      groupBy: option(names.default([]), { label: say('Group by', '分组字段'), picks: 'column' }),
      measures: rowsOf(say('Measures', '聚合指标'), {
        function: option(z.enum(['count', 'count-distinct', 'sum', 'avg', 'min', 'max', 'list']).default('count'), {
          label: say('Function', '函数'),
          choices: {
            count: say('Count', '计数'),
            'count-distinct': say('Count distinct', '去重计数'),
            sum: say('Sum', '求和'),
            avg: say('Average', '平均值'),
            min: say('Least', '最小值'),
            max: say('Greatest', '最大值'),
            list: say('List', '列表'),
          },
        }),
        column: option(name.optional(), { label: say('Column', '字段'), picks: 'column' }),
        as: newColumn,
      }),
    }),
  },
  sql: {
    title: say('SQL', 'SQL'),
    summary: say('Any SELECT over the incoming tables', '对输入的表执行任意 SELECT'),
    group: 'combine',
    takes: 'all',
    needsAllRows: say(
      'A query may depend on any row. Use the filter and computed column instead, or remove the cursor.',
      '查询可能依赖任意一行。请改用过滤行和计算字段，或移除增量字段。',
    ),
    options: z.strictObject({ query: option(sql, { label: say('Query', '查询'), sql: 'query' }), name: tableName }),
  },
} satisfies Record<string, TransformSpec>
