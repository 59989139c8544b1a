import { MAX_COLUMNS, option, parseTypeText, ROW_KINDS, say, type Manifest } from '@penstock/core'
import * as z from 'zod'

/** A row's number has 32 bits. */
export const MAX_ROW_COUNT = 4_000_000_000
const MAX_LITERALS = 100_000

/** Text keeps every digit, which a JSON number does not. */
const bound = z.union([z.string().trim().min(1).max(1_100), z.number()]).optional()
const literal = z.json()
const amount = z
  .union([z.int().min(0), z.string().regex(/^\d{1,9}(?:-\d{1,9})?$/)], { error: 'use a number, or a range like 3-8' })
  .optional()

const rule = {
  min: option(bound, { label: say('Least', '最小值') }),
  max: option(bound, { label: say('Greatest', '最大值') }),
  choices: option(z.array(literal).min(1).max(MAX_LITERALS).optional(), {
    label: say('One of', '候选值'),
    help: say('Each row takes one of these.', '每行随机取其中一个。'),
  }),
  length: option(amount, {
    label: say('Length', '长度'),
    help: say('Of text, bytes or bits: 8, or a range like 3-12.', '文本、字节或位串的长度：如 8，或范围 3-12。'),
  }),
  size: option(amount, {
    label: say('Items', '元素个数'),
    help: say('In a list or map: 3, or a range like 0-5.', '列表或映射的元素个数：如 3，或范围 0-5。'),
  }),
  nulls: option(z.number().min(0).max(1).optional(), {
    label: say('Share of NULLs', 'NULL 比例'),
    help: say('From 0 to 1.', '取值 0 到 1。'),
  }),
}

const column = z.strictObject({
  name: option(z.string().min(1).max(255), { label: say('Name', '字段名') }),
  type: option(
    z
      .string()
      .max(65_535)
      .refine((text) => parseTypeText(text), { error: 'use a type such as int64, decimal(10,2) or array<text>' })
      .default('text'),
    { label: say('Type', '类型'), picks: 'type' },
  ),
  key: option(z.boolean().optional(), { label: say('Key', '主键') }),
  start: option(bound, {
    label: say('Count from', '序列起始值'),
    help: say('Makes it a sequence, not random.', '按序列递增，而非随机生成。'),
  }),
  step: option(bound, {
    label: say('Step', '步长'),
    help: say('By default 1. Days for dates, seconds for times.', '默认为 1；日期以天计，时间以秒计。'),
  }),
  ...rule,
  comment: option(z.string().max(1_024).optional(), { label: say('Comment', '注释') }),
})

const typeDefault = z.strictObject({
  type: option(
    z
      .string()
      .trim()
      .max(100)
      .refine((text) => parseTypeText(text) ?? /^(?:array|map|struct)$/i.test(text), {
        error: 'use a type such as int32, text, array or map',
      }),
    {
      label: say('Type', '类型'),
      picks: 'type',
    },
  ),
  ...rule,
})

const values = z.array(literal).max(MAX_COLUMNS)

const sourceOptions = z.strictObject({
  columns: option(z.array(column).min(1).max(MAX_COLUMNS).optional(), {
    label: say('Columns', '字段'),
    adds: say('Add a column', '添加字段'),
    inline: 3,
  }),
  rows: option(
    z
      .array(z.union([values, z.strictObject({ kind: z.enum(ROW_KINDS).default('insert'), values })]))
      .max(MAX_LITERALS)
      .optional(),
    {
      label: say('Your own rows', '自定义数据行'),
      help: say('They take the place of random ones.', '填写后不再生成随机数据。'),
      rowsOf: 'columns',
    },
  ),
  rowCount: option(z.int().min(0).max(MAX_ROW_COUNT).optional(), {
    label: say('Number of rows', '行数'),
    help: say('By default 100, or your own rows once each.', '默认为 100；有自定义数据行时每行输出一次。'),
  }),
  seed: option(z.int().optional(), {
    label: say('Seed', '随机种子'),
    help: say('The same seed always gives the same rows.', '种子相同，生成的数据就相同。'),
  }),
  defaults: option(z.array(typeDefault).max(100).optional(), {
    label: say('Defaults by type', '各类型的默认规则'),
    help: say('For every value of a type, also within nested ones.', '作用于该类型的所有值，包括嵌套类型内部的值。'),
    adds: say('Add a type', '添加类型'),
    inline: 1,
    advanced: true,
  }),
})

export type GeneratorTableOptions = z.output<typeof sourceOptions>
export type GeneratorTableInput = z.input<typeof sourceOptions>
export type ColumnRule = z.output<typeof column>
export type Rule = Omit<ColumnRule, 'name' | 'type' | 'key' | 'comment'>
export type Literal = z.output<typeof literal>

export { sourceOptions as generatorTableOptions }

export const generatorManifest: Manifest = {
  id: 'generator',
  title: 'Generator',
  urlSchemes: ['generator'],
  options: z.strictObject({}),
  fromUrl: (url) => Object.fromEntries(url.searchParams),
  levels: [],
  names: { maxLength: 255, unit: 'characters' },
  source: {
    queries: false,
    options: sourceOptions,
    definesTables: { columns: [{ name: 'id', type: 'int64', key: true }] },
  },
}
