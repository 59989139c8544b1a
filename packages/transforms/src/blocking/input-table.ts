// An input of a step that needs all its rows, loaded into DuckDB in the forms that the step's query needs.
import {
  makeColumn,
  ROW_KINDS,
  rowsWhere,
  rowTexts,
  say,
  takeRows,
  widthOf,
  type Batch,
  type Column,
  type Localized,
  type LogicalType,
  type RowFailure,
  type TableSchema,
} from '@penstock/core'
import type { Field, Session } from '@penstock/duckdb'
import { zeroDateRows } from '../expression/operands.ts'
import type { Refuse } from '../rows/ops.ts'
import type { Reading, Step } from '../step.ts'
import { bytesOf } from '../steps/explode.ts'
import type { Form } from './forms.ts'
import { RowStore } from './row-store.ts'

export const INT32: LogicalType = { kind: 'int', bits: 32 }
const KINDS: LogicalType = { kind: 'int', bits: 8, unsigned: true }
const RETRACTIONS = new Set([ROW_KINDS.indexOf('update-before'), ROW_KINDS.indexOf('delete')])
const RETRACTED = say(
  'This row deletes or replaces an earlier one, which this step cannot undo. Put a row-kind filter before it.',
  '该行表示删除或替换之前的行，此步骤无法撤销。请在它前面加一个变更类型过滤。',
)

/** `names` are those of the batch's columns. */
export function failureAt(
  node: string,
  names: readonly string[],
  batch: Batch,
  row: number,
  reason: Localized,
  column?: string,
): RowFailure {
  const [texts] = rowTexts(batch, [row])
  const values = Object.fromEntries(names.map((name, i) => [name, texts![i]!]))
  return { node, ...(column && { column }), reason, values }
}

/** Kept rows, whose last column holds their kinds, as a batch that has them where they belong. */
export function withKinds({ length, columns }: Batch): Batch {
  const kinds = columns.at(-1)!.data
  return { length, columns: columns.slice(0, -1), ...(kinds.some((kind) => kind !== 0) && { kinds }) }
}

function rowBytes({ length, columns }: Batch): Int32Array {
  const bytes = new Int32Array(length).fill(columns.reduce((sum, { type }) => sum + widthOf(type), 0))
  for (const column of columns.filter(({ type }) => widthOf(type) === 0))
    for (let row = 0; row < length; row++) bytes[row]! += bytesOf(column, row, row + 1)
  return bytes
}

const integers = ({ buffer, length }: Int32Array): Column =>
  makeColumn({ type: INT32, length, data: new Uint8Array(buffer) })

/** Beside the columns that are added, a table whose rows are kept has `kind`, `bytes` and `part` for each. */
export class InputTable {
  private readonly node: string
  private readonly schema: TableSchema
  private readonly place: number
  private readonly name: string
  private readonly feeds: (Field & Form & { readonly column: string })[] = []
  private kept: { readonly names: readonly string[]; readonly store: RowStore } | undefined
  private takesRetractions = false

  constructor({ node, inputs }: Pick<Step, 'node' | 'inputs'>, place: number, name: string) {
    this.node = node.id
    this.schema = inputs[place]!.table.schema
    this.place = place
    this.name = name
  }

  /** Gives its name in SQL. */
  add(column: string, form: Form, name = `${this.name}${this.feeds.length}`): string {
    this.feeds.push({ ...form, column, name })
    return name
  }

  /** The store has these columns and then the rows' kinds, by `rowid`. Rows that take back others are rejected, unless they `passOn`. */
  keep(names: readonly string[], passOn: boolean): RowStore {
    const types = names.map((name) => this.schema.columns.find((column) => column.name === name)!.type)
    this.kept = { names, store: new RowStore([...types, KINDS]) }
    this.takesRetractions = passOn
    return this.kept.store
  }

  async load(session: Session, reading: Reading): Promise<void> {
    const { columns, primaryKey } = this.schema
    // The key names a rejected row.
    const wanted = new Set([...primaryKey, ...this.feeds.map(({ column }) => column), ...(this.kept?.names ?? [])])
    const names = columns.map(({ name }) => name).filter((name) => wanted.has(name))
    if (names.length === 0) names.push(columns[0]!.name)
    const own = [
      { name: 'kind', type: KINDS },
      { name: 'bytes', type: INT32 },
      { name: 'part', type: INT32 },
    ]
    const fields = [...this.feeds, ...own.slice(0, this.kept ? own.length : Number(this.feeds.length === 0))]
    await session.load({ name: this.name, fields }, this.batches(names, reading))
  }

  async close(): Promise<void> {
    await this.kept?.store.close()
  }

  /** The feeds, the kinds and the columns that are kept, less the rows that are rejected. */
  private prepared(batch: Batch, names: readonly string[], reading: Reading): Batch {
    const { length, kinds } = batch
    const refused = new Set<number>()
    const refuse: Refuse = (row, reason, column) => {
      if (!refused.has(row)) reading.fail(failureAt(this.node, names, batch, row, reason, column))
      refused.add(row)
    }
    if (!this.takesRetractions) kinds?.forEach((kind, row) => RETRACTIONS.has(kind) && refuse(row, RETRACTED))
    const given = new Map(names.map((name, i) => [name, batch.columns[i]!]))
    const columns = [
      ...this.feeds.map(({ column, prepare }) => prepare?.(given.get(column)!, refuse) ?? given.get(column)!),
      makeColumn({ type: KINDS, length, data: kinds ?? new Uint8Array(length) }),
      ...(this.kept?.names ?? []).map((name) => given.get(name)!),
    ]
    for (const name of new Set(this.feeds.flatMap(({ column, carried }) => (carried ? [] : column)))) {
      const nulled = zeroDateRows(given.get(name)!).filter((row) => !refused.has(row))
      if (nulled.length > 0) reading.nulled(name, nulled.length)
    }
    return refused.size === 0
      ? { length, columns }
      : takeRows(
          { length, columns },
          rowsWhere(length, (row) => !refused.has(row)),
        )
  }

  private async *batches(names: readonly string[], reading: Reading): AsyncGenerator<Batch> {
    for await (const batch of reading.rowsOf(this.place, names)) {
      const { length, columns } = this.prepared(batch, names, reading)
      const fed = columns.slice(0, this.feeds.length + 1)
      if (length === 0) continue
      if (this.kept) {
        const rows = { length, columns: [...columns.slice(fed.length), fed.at(-1)!] }
        const bytes = rowBytes(rows)
        const part = await this.kept.store.add(
          rows,
          bytes.reduce((sum, size) => sum + size, 0),
        )
        fed.push(integers(bytes), integers(new Int32Array(length).fill(part)))
      }
      yield { length, columns: fed }
    }
  }
}
