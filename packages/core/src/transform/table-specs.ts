import * as z from 'zod'
import { option } from '../connector/options.ts'
import { MAX_TABLES } from '../job/document.ts'
import { say } from '../localized.ts'
import { ONE_WATERMARK, originColumn } from './combine-specs.ts'
import { name } from './fields.ts'
import type { TransformSpec } from './spec.ts'

const WILDCARDS = say('* is any text and ? one character.', '* 表示任意文本，? 表示一个字符。')
const patterns = z.array(name).max(MAX_TABLES)
const affix = z.string().max(64).default('')

export const TABLE_SPECS = {
  'table-rename': {
    title: say('Rename tables', '重命名表'),
    summary: say('Change the names that tables go by', '修改表的名称'),
    group: 'tables',
    options: z.strictObject({
      names: option(
        z
          .array(
            z.strictObject({
              table: option(name, { label: say('Table', '表'), picks: 'table' }),
              as: option(name, { label: say('Rename to', '重命名为') }),
            }),
          )
          .max(MAX_TABLES)
          .default([]),
        { label: say('Single tables', '单独指定') },
      ),
      find: option(name.optional(), { label: say('Find in names', '在表名中查找') }),
      replacement: option(z.string().max(255).default(''), { label: say('Replace with', '替换为') }),
      prefix: option(affix, { label: say('Prefix', '前缀') }),
      suffix: option(affix, { label: say('Suffix', '后缀') }),
      case: option(z.enum(['keep', 'lower', 'upper']).default('keep'), {
        label: say('Letter case', '大小写'),
        choices: { keep: say('As it is', '保持不变'), lower: say('Lower', '小写'), upper: say('Upper', '大写') },
      }),
    }),
  },
  'table-filter': {
    title: say('Filter tables', '过滤表'),
    summary: say('Let only some tables through', '只保留部分表'),
    group: 'tables',
    options: z.strictObject({
      include: option(patterns.default([]), { label: say('Only these', '仅保留'), help: WILDCARDS, picks: 'table' }),
      exclude: option(patterns.default([]), { label: say('Not these', '排除'), help: WILDCARDS, picks: 'table' }),
    }),
  },
  'table-merge': {
    title: say('Merge tables', '合并表'),
    summary: say('Make one table of those whose names match', '把名称匹配的表合并为一张'),
    group: 'tables',
    takes: 'all',
    needsAllRows: ONE_WATERMARK,
    options: z.strictObject({
      include: option(patterns.min(1), {
        label: say('Tables to merge', '要合并的表'),
        help: WILDCARDS,
        picks: 'table',
      }),
      name: option(name, { label: say('Name of the result', '结果表名') }),
      originColumn,
    }),
  },
} satisfies Record<string, TransformSpec>
