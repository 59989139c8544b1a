// Tables of literal rows, and a host that notes what transforms ask of it.
import { afterAll } from 'vitest'
import {
  PenstockError,
  parseTypeText,
  ROW_KINDS,
  rowTexts,
  takeRows,
  typeText,
  type Batch,
  type Problem,
  type RowFailure,
  type RowKind,
  type TableSchema,
  type TransformKind,
} from '@penstock/core'
import { columnOf, type Texts } from '@penstock/core/testing'
import type { Application, Derived, ReadHost, Table, Transformer } from '../contract.ts'
import { rowRange } from '../rows/frame.ts'
import { createTransformer } from '../transformer.ts'

export interface Literal extends Table {
  readonly batch: Batch
}

/** Each column is `name: [type, ...values]`, in canonical text. A `!` after the type means NOT NULL. */
export function table(
  columns: Readonly<Record<string, readonly [string, ...Texts]>>,
  { kinds, ...schema }: Partial<TableSchema> & { kinds?: readonly RowKind[] } = {},
): Literal {
  const given = Object.entries(columns).map(([name, [spelling, ...texts]]) => {
    const type = parseTypeText(spelling.replace('!', ''))!
    return {
      column: { name, type, nativeType: typeText(type), nullable: !spelling.endsWith('!') },
      values: columnOf(texts, type),
    }
  })
  const keys = { primaryKey: [], uniqueKeys: [], foreignKeys: [], indexed: [] }
  return {
    schema: {
      name: 'things',
      kind: 'table',
      connector: 'test',
      columns: given.map(({ column }) => column),
      ...keys,
      ...schema,
    },
    batch: {
      length: given[0]!.values.length,
      columns: given.map(({ values }) => values),
      ...(kinds && { kinds: Uint8Array.from(kinds, (kind) => ROW_KINDS.indexOf(kind)) }),
    },
  }
}

export interface Outcome {
  /** By column. */
  readonly values: Record<string, Texts>
  readonly rows: Texts[]
  readonly kinds: RowKind[]
  readonly batches: Batch[]
  readonly failures: RowFailure[]
  /** By node. */
  readonly counts: Record<string, number>
  /** All-zero dates that were read as NULL, by `node column`. */
  readonly nulled: Record<string, number>
  /** Each call for rows. */
  readonly asked: { table: Table; columns: readonly string[]; isFirst: boolean }[]
}

export interface ReadOptions {
  readonly columns?: readonly string[]
  readonly batchRows?: number
  /** Derived tables whose rows the host gives. */
  readonly supplied?: ReadonlyMap<Table, readonly Batch[]>
  readonly signal?: AbortSignal
}

type More = Partial<Pick<Application, 'usedPorts' | 'filled'>> & { readonly id?: string }

export class Bench {
  readonly transformer: Transformer

  /** It is closed after the file's tests. */
  constructor(timeZone = 'UTC') {
    this.transformer = createTransformer({ timeZone })
    afterAll(() => this.transformer.close())
  }

  ports(
    from: Table | readonly Table[],
    transform: TransformKind,
    options: object,
    more: More = {},
  ): ReturnType<Transformer['apply']> {
    return this.transformer.apply({
      node: { id: more.id ?? transform, kind: 'transform', transform, options: { ...options } },
      inputs: [from].flat().map((input) => ({ name: input.schema.name, table: input })),
      usedPorts: more.usedPorts ?? ['out'],
      filled: more.filled ?? new Map(),
    })
  }

  async apply(...step: Parameters<Bench['ports']>): Promise<Derived> {
    return (await this.ports(...step)).out!
  }

  async run(...step: Parameters<Bench['ports']>): Promise<Outcome> {
    return this.read(await this.apply(...step))
  }

  /** Why the step is refused. */
  async fault(...step: Parameters<Bench['ports']>): Promise<Problem> {
    try {
      await this.ports(...step)
    } catch (error) {
      if (error instanceof PenstockError) return error.problem
      throw error
    }
    throw new Error('The step was accepted')
  }

  async read(derived: Derived, options: ReadOptions = {}): Promise<Outcome> {
    const { columns = derived.schema.columns.map(({ name }) => name), batchRows = Infinity, supplied } = options
    const notes: Pick<Outcome, 'failures' | 'counts' | 'nulled' | 'asked'> = {
      failures: [],
      counts: {},
      nulled: {},
      asked: [],
    }
    const host: ReadHost = {
      supplies: (own) => 'batch' in own || supplied?.has(own) === true,
      async *rowsOf(own, names, isFirst) {
        notes.asked.push({ table: own, columns: names, isFirst })
        const places = names.map((name) => own.schema.columns.findIndex((column) => column.name === name))
        for (const whole of supplied?.get(own) ?? [(own as Literal).batch]) {
          const batch = { ...whole, columns: places.map((place) => whole.columns[place]!) }
          for (let at = 0; at < batch.length; at += batchRows)
            yield takeRows(batch, rowRange(at, Math.min(at + batchRows, batch.length)))
        }
      },
      count: ({ node }, rows) => (notes.counts[node] = (notes.counts[node] ?? 0) + rows),
      fail: (failure) => notes.failures.push(failure),
      nulled: (node, column, count) =>
        (notes.nulled[`${node} ${column}`] = (notes.nulled[`${node} ${column}`] ?? 0) + count),
      signal: options.signal ?? new AbortController().signal,
    }
    const batches = await Array.fromAsync(this.transformer.read(derived, columns, host))
    const types = columns.map((name) => typeText(derived.schema.columns.find((column) => column.name === name)!.type))
    for (const batch of batches) {
      const found = batch.columns.map(({ type }) => typeText(type))
      if (batch.length === 0 || found.join() !== types.join())
        throw new Error(`${batch.length} rows of ${found.join()}, not ${types.join()}`)
    }
    const rows = batches.flatMap((batch) => rowTexts(batch))
    return {
      ...notes,
      batches,
      rows,
      values: Object.fromEntries(columns.map((name, i) => [name, rows.map((row) => row[i]!)])),
      kinds: batches.flatMap(({ length, kinds }) => Array.from({ length }, (_, row) => ROW_KINDS[kinds?.[row] ?? 0]!)),
    }
  }
}

/** Each column as `name type`, with `!` for NOT NULL. */
export function shapeOf({ schema }: Table): string[] {
  return schema.columns.map(({ name, type, nullable }) => `${name} ${typeText(type)}${nullable ? '' : '!'}`)
}
