import type { ColumnSchema, TableSchema } from '@penstock/core'
import { itemsOf, withRole, type Roles } from './role-model.ts'

const TIME_NAME = /^(?:time|ts|timestamp|datetime|时间|时间戳)$/i
const TIME_ENDING = /time$|timestamp$|_ts$|时间戳?$/i
const BOOKKEEPING = /updat|modif|delet|creat|更新|修改|删除|创建/i
const THING = /device|sensor|machine|station|meter|vehicle|gateway|host|equipment|设备|传感器|站点/i
/** A thing, alone or with what tells one from another: `sensor_id`, but not `sensor_value`. */
const THING_NAME = new RegExp(`(?:^|_)(?:${THING.source})_?(?:id|name|no|number|code|key|sn|编号|编码|名称|号)?$`, 'i')

/** Lower is likelier. */
function timeRank({ name, type }: ColumnSchema): number {
  const isTime = type.kind === 'timestamp' || type.kind === 'instant'
  if (TIME_NAME.test(name) && (isTime || type.kind === 'int' || type.kind === 'text')) return 0
  if (isTime) return BOOKKEEPING.test(name) ? 2 : 1
  if (type.kind === 'int' && type.bits === 64 && TIME_ENDING.test(name)) return 3
  return type.kind === 'date' ? 4 : Infinity
}

function likelyTime({ columns, series }: TableSchema): string | undefined {
  const ranked = columns.filter((column) => timeRank(column) < Infinity).toSorted((a, b) => timeRank(a) - timeRank(b))
  return series?.time ?? ranked[0]?.name
}

/** A key that holds the time is the surest sign, since the rest of it keeps every row a point of its own. */
function likelyDevice(source: TableSchema, time: string | undefined): readonly string[] {
  const { name, columns, primaryKey, uniqueKeys, foreignKeys, series } = source
  if (series) return series.device
  const keyed = [primaryKey, ...uniqueKeys].find((key) => time !== undefined && key.includes(time))
  if (keyed) return keyed.filter((column) => column !== time)
  const named = columns.filter(
    (column) => THING_NAME.test(column.name) && ['text', 'int', 'uuid'].includes(column.type.kind),
  )
  if (named.length > 0) return named.map((column) => column.name)
  return foreignKeys[0]?.columns ?? (THING.test(name) ? primaryKey : [])
}

/** Gives roles afresh to the same fields. */
export function suggestRoles({ model, fields }: Roles, source: TableSchema): Roles {
  let roles: Roles = { model, fields, device: [], time: [], tag: [], attribute: [], out: [] }
  const give = (role: 'time' | 'device' | 'tag' | 'attribute', names: readonly (string | undefined)[]): void => {
    for (const name of names) {
      const item = itemsOf(roles, source).measurement.find(({ column }) => column && column.name === name)
      if (item) roles = withRole(roles, source, item, role)
    }
  }
  const time = likelyTime(source)
  const device = likelyDevice(source, time)
  give('time', [time])
  if (model === 'tree') give('device', [device.find((name) => THING.test(name)) ?? device.at(-1)])
  else give('tag', device)
  if (model === 'table')
    give(
      'attribute',
      source.columns.filter(({ perDevice }) => perDevice).map(({ name }) => name),
    )
  return roles
}
