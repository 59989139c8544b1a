import {
  batchBytes,
  RIGHT_SAMPLE_ROWS,
  SAMPLE_ROWS,
  rowsWhere,
  takeRows,
  type Batch,
  type RowFailure,
} from '@penstock/core'
import type { Derived, ReadHost, Table, Transformer } from '@penstock/transforms'
import { splitFailures } from './failures.ts'
import { isLeaf, makerOf } from './flow.ts'

const MOST_SAMPLE_BYTES = 16 << 20
const MOST_FAILURES = 5

export interface Sample {
  readonly batches: readonly Batch[]
  /** The first of the rows that the table's own node lost. */
  readonly failures: readonly RowFailure[]
}

/** The first rows of tables, in memory. Each is made once, so what leaves a node is made of what is shown going in. */
export class Samples {
  /** Some table had more rows than were taken. */
  isPartial = false
  private readonly transformer: () => Promise<Transformer>
  private readonly isPair: (node: string) => boolean
  private readonly signal: AbortSignal
  private readonly taken = new Map<number, Map<Table, Promise<Sample>>>()

  /** `isPair` says whether a node's second input is a right side. */
  constructor(transformer: () => Promise<Transformer>, isPair: (node: string) => boolean, signal: AbortSignal) {
    this.transformer = transformer
    this.isPair = isPair
    this.signal = signal
  }

  of(table: Table, most = SAMPLE_ROWS): Promise<Sample> {
    const known = this.taken.get(most) ?? new Map<Table, Promise<Sample>>()
    const sample = known.get(table) ?? this.take(table, most)
    this.taken.set(most, known.set(table, sample))
    return sample
  }

  private async take(table: Table, most: number): Promise<Sample> {
    const [batches, failures]: [Batch[], RowFailure[]] = [[], []]
    const fail = (failure: RowFailure): void => void (failures.length < MOST_FAILURES && failures.push(failure))
    const columns = table.schema.columns.map(({ name }) => name)
    let [rows, bytes] = [0, 0]
    for await (const read of await this.rowsOf(table, columns, most, fail)) {
      if (rows + read.length > most || bytes > MOST_SAMPLE_BYTES) this.isPartial = true
      if (rows === most || bytes > MOST_SAMPLE_BYTES) break
      const [batch, lost] = splitFailures(
        rows + read.length > most
          ? takeRows(
              read,
              rowsWhere(most - rows, () => true),
            )
          : read,
        columns,
        makerOf(table),
      )
      lost.forEach(fail)
      if (batch.length > 0) batches.push(batch)
      rows += Math.min(read.length, most - rows)
      bytes += batchBytes(batch)
    }
    return { batches, failures }
  }

  private async rowsOf(
    table: Table,
    columns: string[],
    most: number,
    fail: ReadHost['fail'],
  ): Promise<AsyncIterable<Batch>> {
    if (isLeaf(table)) {
      const {
        from,
        table: { query, filter },
      } = table.part
      return from.source.read({ relation: { schema: table.schema, query, filter }, columns, limit: most + 1 })
    }
    const derived = table as Derived
    const sampleOf = (input: Table, isFirst: boolean): Promise<Sample> =>
      this.of(input, !isFirst && this.isPair(derived.node) ? RIGHT_SAMPLE_ROWS : most)
    return (await this.transformer()).read(derived, columns, {
      supplies: (each) => each !== table,
      async *rowsOf(input, wanted, isFirst) {
        const places = wanted.map((name) => input.schema.columns.findIndex((column) => column.name === name))
        for (const batch of (await sampleOf(input, isFirst)).batches)
          yield { ...batch, columns: places.map((place) => batch.columns[place]!) }
      },
      count: () => {},
      fail,
      signal: this.signal,
    })
  }
}
