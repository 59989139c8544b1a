// Options that several transforms share.
import * as z from 'zod'
import { option } from '../connector/options.ts'
import { MAX_COLUMNS } from '../job/document.ts'
import { say, type Localized } from '../localized.ts'

export const MAX_TRANSFORM_SQL = 100_000

export const name = z.string().min(1).max(255)
export const names = z.array(name).max(MAX_COLUMNS)
export const sql = z.string().trim().min(1).max(MAX_TRANSFORM_SQL)
export const text = z.string().max(4_096)

export const column = option(name, { label: say('Column', '字段'), picks: 'column' })
export const newColumn = option(name, { label: say('New column', '新字段') })
export const into = option(name.optional(), {
  label: say('New column', '新字段'),
  help: say('Left empty, the result takes the column’s place.', '留空则覆盖原字段。'),
})
export const tableName = option(name.optional(), {
  label: say('Name of the result', '结果表名'),
  help: say('By default, that of the first table.', '默认使用第一张表的名称。'),
})

export function rowsOf<Shape extends z.ZodRawShape>(
  label: Localized,
  shape: Shape,
): z.ZodArray<z.ZodObject<Shape, z.core.$strict>> {
  return option(z.array(z.strictObject(shape)).min(1).max(MAX_COLUMNS), { label })
}
