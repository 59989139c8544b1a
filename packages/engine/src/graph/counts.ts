import type { PortCount, Split } from '@penstock/core'
import type { Table } from '@penstock/transforms'
import { makerOf } from './flow.ts'

const splitKey = (split: Split = {}): string => JSON.stringify(split)

/** What one read has made of one table so far. */
export interface Tally {
  rows: number
  rejected: number
}

type Reading = Tally & { readonly split: string }

/** For each of some tables, what each read has made of it. Plain JSON. */
export type Readings = readonly (readonly (readonly [key: string, reading: Reading])[])[]

/** Carries the counts of a table, and of all that it is made from, between processes. */
export interface Trace {
  /** One of them has several takers, and so is made once, in one process. */
  readonly isShared: boolean
  readings(): Readings
  absorb(readings: Readings): void
}

/** Rows by table. A part that is read again, as in a retry or a second pass, takes the place of its last reading. */
export class Counts {
  private readonly tallies = new Map<Table, Map<string, Reading>>()
  private readonly ports: { readonly node: string; readonly port: string; readonly tables: readonly Table[] }[] = []
  private readonly onChange: () => void

  constructor(onChange: () => void = () => {}) {
    this.onChange = onChange
  }

  addPort(node: string, port: string, tables: readonly Table[]): void {
    this.ports.push({ node, port, tables })
  }

  add(tally: Tally | undefined, rows: number, rejected = 0): void {
    if (!tally) return
    tally.rows += rows
    tally.rejected += rejected
    this.onChange()
  }

  begin(table: Table, split: Split | undefined, scope: unknown): Tally {
    const tally = { rows: 0, rejected: 0, split: splitKey(split) }
    const readings = this.tallies.get(table) ?? new Map()
    this.tallies.set(table, readings.set(JSON.stringify([tally.split, scope]), tally))
    this.onChange()
    return tally
  }

  /** The table is to be read in these splits, so what was read in others no longer counts. */
  resplit(table: Table, splits: readonly Split[]): void {
    const [readings, kept] = [this.tallies.get(table), new Set(splits.map(splitKey))]
    for (const [key, { split }] of readings ?? []) if (!kept.has(split)) readings!.delete(key)
  }

  readingsOf(tables: readonly Table[]): Readings {
    return tables.map((table) => [...(this.tallies.get(table) ?? [])])
  }

  absorb(tables: readonly Table[], readings: Readings): void {
    for (const [i, table] of tables.entries())
      for (const [key, reading] of readings[i] ?? [])
        this.tallies.set(table, (this.tallies.get(table) ?? new Map<string, Reading>()).set(key, reading))
    this.onChange()
  }

  get all(): PortCount[] {
    const sum = (tables: readonly Table[], what: keyof Tally): number =>
      tables
        .flatMap((table) => [...(this.tallies.get(table)?.values() ?? [])])
        .reduce((total, tally) => total + tally[what], 0)
    return this.ports
      .filter(({ tables }) => tables.some((table) => this.tallies.has(table)))
      .map(({ node, port, tables }) => {
        const own = port === 'out' ? tables.filter((table) => makerOf(table) === node) : []
        return { node, port, rows: sum(tables, 'rows'), rejected: sum(own, 'rejected') }
      })
  }
}
