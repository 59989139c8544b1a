// Hive and Spark store some times shifted, and say so in the footer. This shifts them back.
import {
  makeColumn,
  microsAt,
  say,
  SECONDS_PER_DAY,
  secondsAt,
  setMicros,
  TimeZone,
  viewOf,
  type Column,
} from '@penstock/core'
import { Damage } from '../columnar/damage.ts'
import { FIRST_GREGORIAN_DAY, fromHybridDays } from '../columnar/hybrid-calendar.ts'
import type { Stored } from './decoders.ts'
import { fromStored } from './from-stored.ts'
import { KEYS, keyValue, type Footer } from './metadata.ts'
import type { Leaf } from './schema.ts'

/** Gives a leaf's values as their writer meant them. */
export type Converter = (stored: Stored) => Column

function javaZone(id: string): TimeZone {
  const zone = new TimeZone(id === 'Z' ? 'UTC' : id.replace(/^(?:GMT|UTC?)(?=[+-]\d\d:)/, ''))
  try {
    zone.toWallClock(0)
    return zone
  } catch {
    throw new Damage(say(`names a time zone that is not known: ${id}.`, `中的时区无法识别：${id}。`))
  }
}

function gregorianDates(column: Column): Column {
  const data = column.data.slice()
  const view = viewOf(data)
  for (let at = 0; at < data.length; at += 4) view.setInt32(at, fromHybridDays(view.getInt32(at, true)), true)
  return makeColumn({ ...column, data })
}

function gregorianTimes(column: Column, zone: TimeZone | undefined): Column {
  const data = column.data.slice()
  const view = viewOf(data)
  for (let at = 0; at < data.length; at += 8) {
    const stored = secondsAt(view, at)
    const days = Math.floor(stored / SECONDS_PER_DAY)
    if (days >= FIRST_GREGORIAN_DAY && !zone) continue
    const seconds = stored + (fromHybridDays(days) - days) * SECONDS_PER_DAY
    setMicros(view, at, zone ? zone.toWallClock(seconds) : seconds, microsAt(view, at, stored))
  }
  return makeColumn({ ...column, data })
}

/** Whether Spark counted by the Julian calendar: before a version, or later when it set this key. */
function isOldSpark(footer: Footer, before: number, key: string): boolean {
  const version = keyValue(footer, 'org.apache.spark.version')
  return Number.parseFloat(version ?? '') < before || keyValue(footer, `org.apache.spark.${key}`) !== undefined
}

export function converterFor(leaf: Leaf, footer: Footer): Converter {
  const plain: Converter = (stored) => fromStored(leaf, stored)
  const { kind } = leaf.type
  if (kind !== 'date' && kind !== 'timestamp' && kind !== 'instant') return plain
  const hiveZone = keyValue(footer, KEYS.hiveZone)
  if (leaf.element.physical === 'INT96') {
    if (hiveZone === undefined && !isOldSpark(footer, 3.1, 'legacyINT96')) return plain
    const zone = hiveZone && hiveZone !== 'UTC' ? javaZone(hiveZone) : undefined
    return (stored) => gregorianTimes(plain(stored), zone)
  }
  const isHybrid = isOldSpark(footer, 3, 'legacyDateTime')
  if (kind !== 'date') return isHybrid ? (stored) => gregorianTimes(plain(stored), undefined) : plain
  const isHybridHive = hiveZone !== undefined && keyValue(footer, KEYS.hiveProleptic) !== 'true'
  return isHybrid || isHybridHive ? (stored) => gregorianDates(plain(stored)) : plain
}
