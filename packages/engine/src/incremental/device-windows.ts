// A watermark for each device of a time series, since one gateway may be hours behind another, or new with old data.
import { rowsWhere, takeRows, textColumn, textsOf } from '@penstock/core'
import type { Batch, DeviceHead, Range, TableMapping } from '@penstock/core'
import { comparisonOf, type Comparison, type ComparisonOptions } from '../compare/comparison.ts'
import { Conformer } from '../conform/conformer.ts'
import type { Unit } from '../plan/units.ts'
import type { Cursor, Window } from './cursor.ts'
import { positionOf } from './position.ts'

/** Devices with like watermarks share a query, and a run asks at most this many. */
const MOST_GROUPS = 32
/** So that no query grows past what a server parses. */
const MOST_DEVICES_PER_QUERY = 2_000

type Device = DeviceHead['device']

export interface DeviceGroup {
  readonly devices: readonly Device[]
  /** Left out where every row is read. */
  readonly window?: Window
}

/** Plain JSON. */
export interface DeviceWindow {
  readonly where: readonly Range[]
  readonly comparison?: Comparison
  /** Set where several columns name a device, since `where` then lets other combinations of them through. */
  readonly only?: { readonly columns: readonly string[]; readonly keys: readonly string[] }
}

const deviceKey = (device: Device): string => JSON.stringify(device)

export function deviceBounds(heads: readonly DeviceHead[]): Record<string, string> {
  return Object.fromEntries(heads.flatMap(({ device, latest }) => (latest ? [[deviceKey(device), latest]] : [])))
}

export function latestOf(heads: readonly DeviceHead[], { source }: Cursor): string | undefined {
  let best: { text: string; position: bigint } | undefined
  for (const { latest: text } of heads) {
    const position = positionOf(text, source.type)
    if (position !== undefined && (!best || position > best.position)) best = { text: text!, position }
  }
  return best?.text
}

function inQueries(devices: readonly Device[], window?: Window): DeviceGroup[] {
  return Array.from({ length: Math.ceil(devices.length / MOST_DEVICES_PER_QUERY) }, (_, i) => ({
    devices: devices.slice(i * MOST_DEVICES_PER_QUERY, (i + 1) * MOST_DEVICES_PER_QUERY),
    window,
  }))
}

/**
 * Every device once. A group starts below the earliest of its members' bounds, so it is cut where they lie furthest
 * apart. `bounds` is left out for a target that was adopted, whose watermark then stands for every device.
 */
export function groupDevices(
  heads: readonly DeviceHead[],
  bounds: Readonly<Record<string, string>> | undefined,
  watermark: string,
  cursor: Cursor,
): DeviceGroup[] {
  const { type } = cursor.source
  const cap = cursor.toSource(watermark)
  const capPosition = positionOf(cap, type)
  const unknown: Device[] = []
  const known: { device: Device; bound: string; position: bigint }[] = []
  for (const { device } of heads) {
    const bound = bounds ? bounds[deviceKey(device)] : cap
    const position = positionOf(bound, type)
    if (position === undefined || capPosition === undefined) unknown.push(device)
    else
      known.push(
        position < capPosition ? { device, bound: bound!, position } : { device, bound: cap!, position: capPosition },
      )
  }
  known.sort((a, b) => Number(a.position - b.position))
  const cuts = known
    .map(({ position }, at) => ({ at, gap: at === 0 ? Infinity : Number(position - known[at - 1]!.position) }))
    .filter(({ gap }) => gap > cursor.lookbackSpan)
    .sort((a, b) => b.gap - a.gap)
    .slice(0, MOST_GROUPS)
    .map(({ at }) => at)
    .sort((a, b) => a - b)
  const groups = cuts.flatMap((at, i) => {
    const start = cursor.toTarget(known[at]!.bound)
    const devices = known.slice(at, cuts[i + 1]).map(({ device }) => device)
    return inQueries(devices, start === undefined ? undefined : cursor.windowBelow(start))
  })
  return [...inQueries(unknown), ...groups]
}

function among(column: string, values: readonly (string | null)[]): Range {
  return { column, oneOf: [...new Set(values)].filter((value) => value !== null), orNull: values.includes(null) }
}

/** A group's rows in the source. */
export function deviceRows({ devices, window }: DeviceGroup, { source }: TableMapping): DeviceWindow {
  const columns = source.series!.device
  const ranges = columns.map((name, place) =>
    among(
      name,
      devices.map((device) => device[place] ?? null),
    ),
  )
  return {
    where: [...ranges, ...(window ? [window.source] : [])],
    only: columns.length > 1 ? { columns, keys: devices.map(deviceKey) } : undefined,
  }
}

export function deviceWindow(
  { devices, window }: DeviceGroup,
  unit: Unit,
  mapping: TableMapping,
  history: Pick<ComparisonOptions, 'late' | 'redone'>,
): DeviceWindow {
  const columns = mapping.source.series!.device
  const valuesAt = (place: number): (string | null)[] => devices.map((device) => device[place] ?? null)
  const within = columns.map((name, place) => {
    const field = mapping.fields.find(({ source, datePart }) => source === name && !datePart)!
    const target = mapping.target.columns.find((column) => column.name === field.target)!
    const plan = { target, sourceIndex: 0, round: field.round === true, required: false, nullsZeroDates: false }
    const given = { length: devices.length, columns: [textColumn(valuesAt(place))] }
    return among(target.name, textsOf(new Conformer([plan], 'UTC').conform(given).batch.columns[0]!))
  })
  return {
    ...deviceRows({ devices, window }, mapping),
    comparison: comparisonOf(unit, mapping, { window: window?.target, within, ...history, forgiving: true }),
  }
}

/** `read` names the columns of the batches. */
export function deviceFilter(
  { columns, keys }: NonNullable<DeviceWindow['only']>,
  read: readonly string[],
): (batch: Batch) => Batch {
  const wanted = new Set(keys)
  return (batch) => {
    const texts = columns.map((name) => textsOf(batch.columns[read.indexOf(name)]!))
    const rows = rowsWhere(batch.length, (row) => wanted.has(deviceKey(texts.map((values) => values[row] ?? null))))
    return rows.length === batch.length ? batch : takeRows(batch, rows)
  }
}
