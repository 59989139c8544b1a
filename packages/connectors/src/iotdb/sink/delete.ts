// Deletes a target's own points, and no others.
import { hasCode, listNames, PenstockError, say, type TableLoad } from '@penstock/core'
import type { Devices } from '@penstock/formats/series/devices'
import { TIME_DIGITS, type TimePrecision } from '@penstock/formats/series/types'
import type { TablesDetails, TreeDetails } from '../details.ts'
import type { IotdbServer } from '../server.ts'
import { tablesIn } from '../stored.ts'
import { literal, quoteName, quoteNode } from '../text.ts'
import type { Layout } from './layout.ts'
import type { SinkOptions } from './options.ts'
import { timeOf, type Points } from './points.ts'
import { tableSql } from './tables.ts'

const POINTS_PER_STATEMENT = 100
const WEEK_MILLISECONDS = 604_800_000n

function seriesSql(devices: string, { fields }: Layout): string {
  return fields.map(({ name }) => `${devices}.${quoteNode(name)}`).join(', ')
}

function deviceSql({ parent, devices }: TreeDetails, name: string | null | undefined): string {
  return parent === undefined ? devices : `${parent}.${quoteNode(name!)}`
}

/** For a load that overwrites or recreates. */
export async function clearSeries(
  server: IotdbServer,
  details: TreeDetails,
  layout: Layout,
  { scope, replace }: TableLoad,
): Promise<void> {
  const devices = scope && scope.column === details.device ? deviceSql(details, scope.value) : details.devices
  try {
    await server.execute(`DELETE ${replace ? 'TIMESERIES' : 'FROM'} ${seriesSql(devices, layout)}`)
  } catch (error) {
    if (!hasCode(error, 'not-found')) throw error
  }
}

function reachesOthers(table: string, columns: readonly string[]): PenstockError {
  const list = listNames(columns)
  return new PenstockError(
    'invalid',
    say(
      `A row of "${table}" must be deleted, and that would take with it ${list}, which this job does not write.`,
      `需要删除“${table}”中的一行，但这会一并删除此作业不写入的 ${list}。`,
    ),
    say('Map those columns too, or append.', '请同时映射这些字段，或改用追加模式。'),
  )
}

interface Doomed {
  /** The texts of the layout's `device`. */
  readonly device: readonly (string | null)[]
  readonly time: bigint
}

/**
 * With times finer than milliseconds, IoTDB 2.0 sends a deletion to a week's data only if it names one of that week's
 * first 604,800,000 ticks. So the statement also names such a point, at which there is no row.
 */
function decoyFor({ device, time }: Doomed, precision: TimePrecision): Doomed {
  const week = WEEK_MILLISECONDS * 10n ** BigInt(TIME_DIGITS[precision] - TIME_DIGITS.ms)
  return { device, time: time - (((time % week) + week) % week) + WEEK_MILLISECONDS - 1n }
}

function notDeleted(table: string): PenstockError {
  return new PenstockError(
    'server',
    say(
      `IoTDB said that it had deleted rows of "${table}", but they are still there.`,
      `IoTDB 报告已删除“${table}”中的行，但这些行仍然存在。`,
    ),
    say('Run a sync in overwrite mode instead.', '请改用覆盖模式同步一次。'),
  )
}

/** The table model deletes only whole rows. */
async function deleteRows(
  server: IotdbServer,
  { database, tables }: TablesDetails,
  { columns, device: places, namer }: Layout,
  doomed: readonly Doomed[],
): Promise<void> {
  const { precision } = await server.facts()
  for (const [table, all] of Map.groupBy(doomed, ({ device }) => (namer === undefined ? tables![0]! : device[0]!))) {
    const stored = (await tablesIn(server, database, [table])).get(table)?.columns ?? []
    const named = (wanted: string): string[] =>
      stored.filter(({ category }) => category === wanted).map(({ name }) => name)
    const [[time = 'time'], tags] = [named('TIME'), named('TAG')]
    const others = named('FIELD').filter((name) => !columns.includes(name))
    const pointSql = ({ device, time: ticks }: Doomed, selects: boolean): string => {
      const equal = tags.map((tag) => {
        const value = device[places.indexOf(columns.indexOf(tag))] ?? null
        // A query may take a tag's `*` for a wildcard, which a deletion does not.
        if (selects && value?.includes('*')) return `concat(${quoteName(tag)}, '') = ${literal(value)}`
        return `${quoteName(tag)} ${value === null ? 'IS NULL' : `= ${literal(value)}`}`
      })
      return `(${[`${quoteName(time)} = ${ticks}`, ...equal].join(' AND ')})`
    }
    const from = (points: readonly Doomed[], selects = false): string =>
      `FROM ${tableSql(database, table)} WHERE (${[...new Set(points.map((point) => pointSql(point, selects)))].join(' OR ')})`
    const exist = async (points: readonly Doomed[], more = ''): Promise<boolean> =>
      (await server.rows(`SELECT * ${from(points, true)}${more} LIMIT 1`)).length > 0
    const hasOthers = others.map((name) => `${quoteName(name)} IS NOT NULL`).join(' OR ')
    for (let start = 0; start < all.length; start += POINTS_PER_STATEMENT) {
      const points = all.slice(start, start + POINTS_PER_STATEMENT)
      if (hasOthers && (await exist(points, ` AND (${hasOthers})`))) throw reachesOthers(table, others)
      const decoys = precision === 'ms' ? [] : points.map((point) => decoyFor(point, precision))
      const isSafe = decoys.length > 0 && !(await exist(decoys))
      await server.execute(`DELETE ${from(isSafe ? [...points, ...decoys] : points)}`)
      if (await exist(points)) throw notDeleted(table)
    }
  }
}

/** The points in `order`. A tag that is not mapped counts as NULL, as it does when they are written. */
export async function deletePoints(
  server: IotdbServer,
  layout: Layout,
  numbering: Devices,
  points: Points,
): Promise<void> {
  const { details } = layout
  const doomed = Array.from(points.order, (row) => ({
    device: numbering.tags[points.devices[row]!]!,
    time: timeOf(points, row),
  }))
  if (details.model === 'table') return deleteRows(server, details, layout, doomed)
  // A statement takes many series, but one span of time.
  for (const [time, all] of Map.groupBy(doomed, (point) => point.time)) {
    for (let start = 0; start < all.length; start += POINTS_PER_STATEMENT) {
      const series = all
        .slice(start, start + POINTS_PER_STATEMENT)
        .map(({ device: [name] }) => seriesSql(deviceSql(details, name), layout))
      await server.execute(`DELETE FROM ${series.join(', ')} WHERE time = ${time}`)
    }
  }
}

/** Where rows name their tables, or their devices in a storage group, nothing says which of those are this job's. */
function mayBeOthers(table: string): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      `The extra rows of "${table}" are not deleted, since they may be in devices or tables that another job writes.`,
      `“${table}”的多余行不会被删除：它们可能位于其他作业写入的设备或表中。`,
    ),
    say(
      'Repair without --delete-extras, and delete in IoTDB what you know to be this job’s.',
      '请在修复时不要删除多余行（--delete-extras），并在 IoTDB 中自行删除确属此作业的数据。',
    ),
  )
}

/** Rows that were read from the target, and so may be of devices with tags that are not mapped. */
export function checkRemovable({ time, details, columns, target }: Layout, { storageGroup }: SinkOptions): void {
  if (time === undefined) throw needsTime()
  if (details.model === 'table' ? details.table : details.device && storageGroup) throw mayBeOthers(target.name)
  const unmapped = details.tags.filter((tag) => !columns.includes(tag))
  if (unmapped.length > 0) throw reachesOthers(target.name, unmapped)
}

export function needsTime(): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      'Rows whose times were generated cannot be found again, to be changed or deleted.',
      '时间由系统生成的行无法再次定位，因此不能修改或删除。',
    ),
    say('Set keyTimestamp, or run a sync in overwrite mode.', '请设置 keyTimestamp，或改用覆盖模式同步一次。'),
  )
}
