import { microsAt, secondsAt, textsOf, viewOf, type Column, type LogicalType } from '@penstock/core'
import { Extremes } from '../../columnar/extremes.ts'
import type { Statistics } from '../layout.ts'

const LONGEST_BOUND = 256
/** The characters whose order is the same by UTF-8 bytes, as ORC has it, and by UTF-16, as Hive compares them. */
const ORDERLY_START = new RegExp(`^[^\\ud7ff-\\uffff]{0,${LONGEST_BOUND}}`)

/** Undefined where no text is certain to be above them all. */
function textBounds(least: string, greatest: string): { least: string; greatest: string } | undefined {
  const [below, start] = [least, greatest].map((text) => ORDERLY_START.exec(text)![0]) as [string, string]
  if (start === greatest) return { least: below, greatest }
  if (start === '') return undefined
  return { least: below, greatest: start.slice(0, -1) + String.fromCharCode(start.charCodeAt(start.length - 1) + 1) }
}

function timeBound({ data, nanos }: Column, row: number): [millis: bigint, nanos: number] {
  const seconds = secondsAt(viewOf(data), row * 8)
  const micros = microsAt(viewOf(data), row * 8, seconds)
  return [BigInt(seconds) * 1000n + BigInt(Math.floor(micros / 1000)), (micros % 1000) * 1000 + (nanos?.[row] ?? 0) + 1]
}

/** A column's statistics, of one stripe or of the file. */
export class Summary {
  values = 0
  hasNull = false
  /** Of floats, of the lengths of text and bytes, or of booleans. */
  sum = 0
  readonly extremes = new Extremes()

  merge(other: Summary): void {
    this.values += other.values
    this.hasNull ||= other.hasNull
    this.sum += other.sum
    if (other.extremes.column) this.extremes.add(other.extremes.column)
  }

  statistics(type: LogicalType): Statistics {
    return { values: this.values, hasNull: Number(this.hasNull), ...this.ofKind(type) }
  }

  private ofKind({ kind }: LogicalType): Statistics {
    const { sum } = this
    const ends = this.extremes.column
    if (kind === 'boolean') return { boolean: { trues: [sum] } }
    if (kind === 'binary') return { binary: { bytes: BigInt(sum) } }
    if (!ends) return {}
    const view = viewOf(ends.data)
    if (kind === 'date') {
      return { date: { least: BigInt(view.getInt32(0, true)), greatest: BigInt(view.getInt32(4, true)) } }
    }
    if (kind === 'timestamp' || kind === 'instant') {
      const [[least, leastNanos], [greatest, greatestNanos]] = [timeBound(ends, 0), timeBound(ends, 1)]
      return { timestamp: { least, greatest, leastNanos, greatestNanos } }
    }
    if (kind === 'float') {
      const at = (row: number): number =>
        ends.data.length === 8 ? view.getFloat32(row * 4, true) : view.getFloat64(row * 8, true)
      // Java orders -0 before 0. A NaN makes the sum NaN, which tells readers not to rely on the bounds.
      return { float: { least: at(0) === 0 ? -0 : at(0), greatest: at(1) + 0, sum } }
    }
    const [least, greatest] = textsOf(ends) as [string, string]
    if (kind === 'int') return { integer: { least: BigInt(least), greatest: BigInt(greatest) } }
    if (kind === 'decimal') return { decimal: { least, greatest } }
    const bounds = textBounds(least, greatest)
    return { string: bounds && { ...bounds, bytes: BigInt(sum) } }
  }
}
