import { say, type Batch, type ColumnSchema, type Localized, type StructType } from '@penstock/core'
import { checkedBatch } from '../../columnar/checked-batch.ts'
import { asBadFile, Damage } from '../../columnar/damage.ts'
import type { FilePart, FileReader, InputFile, ReadSettings } from '../../format.ts'
import { STRIPE_STATISTICS, type Statistics } from '../layout.ts'
import { decode } from '../protobuf.ts'
import { flatten, orcColumn, type TypeNode } from '../types.ts'
import { boundsOf } from './bounds.ts'
import { columnReader, structReader, withNulls } from './columns.ts'
import { StripeStreams } from './stripe.ts'
import { readTail, type Tail } from './tail.ts'
import type { ValueReader } from './values.ts'

const BATCH_BYTES = 1 << 20
const MAX_BATCH_ROWS = 65_536
const MAX_ROW_BYTES = 256 << 20

/** Names the column in what its reader throws. */
function placed(file: InputFile, place: Localized, open: () => ValueReader): ValueReader {
  const fail = (error: unknown): never => {
    throw asBadFile(file, place, error)
  }
  try {
    const reader = open()
    return {
      weigh: (count, budget) => Promise.resolve(reader.weigh(count, budget)).catch(fail),
      read: (count) => reader.read(count).catch(fail),
    }
  } catch (error) {
    return fail(error)
  }
}

/** Rows may differ in size a millionfold, so each batch is weighed before it is decoded. */
async function* inBatches(reader: ValueReader, rows: number): AsyncGenerator<Batch> {
  let guess = 256
  for (let left = rows; left > 0;) {
    const length = Math.min(guess, left)
    const budget = length === 1 ? MAX_ROW_BYTES : 2 * BATCH_BYTES
    const bytes = await reader.weigh(length, budget)
    guess = Math.max(Math.min(Math.floor((length * BATCH_BYTES) / bytes), 32 * length, MAX_BATCH_ROWS), 1)
    if (bytes <= budget) {
      yield { length, columns: (await reader.read(length)).fields! }
      left -= length
    } else if (length === 1)
      throw new Damage(say('is damaged, or has a row of over 256 MB.', '已损坏，或某一行超过 256 MB。'))
  }
}

class OrcReader implements FileReader {
  readonly columns: readonly ColumnSchema[]
  readonly parts: readonly FilePart[]
  readonly notes = []
  private readonly tail: Tail
  /** One for each column. */
  private readonly nodes: readonly TypeNode[]
  /** For each stripe, from 0. */
  private readonly firstRows = [0]
  private decoded: { stripe: number; columns: readonly Statistics[] } | undefined

  constructor(tail: Tail, { expected = [] }: ReadSettings) {
    const { root } = tail
    const isTable = root.kind === 'struct'
    const fields = isTable ? (root.type as StructType).fields : [{ name: 'value', type: root.type }]
    this.tail = tail
    for (const { rows } of tail.stripes) this.firstRows.push(this.firstRows.at(-1)! + rows)
    const binaries = new Set(expected.filter(({ type }) => type.kind === 'binary').map(({ name }) => name))
    this.nodes = (isTable ? root.children : [root]).map((node, place) =>
      node.kind === 'string' && binaries.has(fields[place]!.name) ? { ...node, type: { kind: 'binary' } } : node,
    )
    this.columns = fields.map(({ name }, place) => orcColumn(name, this.nodes[place]!.type))
    this.parts = tail.stripes.map(({ rows, indexLength, dataLength, footerLength }, stripe) => ({
      rows,
      bytes: indexLength + dataLength + footerLength,
      boundsOf: (name) => {
        const node = this.nodes[this.columns.findIndex((column) => column.name === name)]
        return node ? boundsOf(this.statisticsOf(stripe)[node.id], node, rows, tail) : {}
      },
    }))
  }

  async *read(columns: readonly number[], parts: readonly number[] = [...this.parts.keys()]): AsyncIterable<Batch> {
    const distinct = [...new Set(columns)]
    const places = columns.map((column) => distinct.indexOf(column))
    const names = columns.map((column) => this.columns[column]!.name)
    for (const part of parts) {
      const { rows } = this.tail.stripes[part]!
      if (rows === 0) continue
      let rowsBefore = this.firstRows[part]!
      try {
        for await (const { length, columns: read } of inBatches(await this.stripeReader(part, distinct), rows)) {
          yield checkedBatch(
            this.tail.file,
            { length, columns: places.map((place) => read[place]!) },
            names,
            rowsBefore,
          )
          rowsBefore += length
        }
      } catch (error) {
        throw asBadFile(this.tail.file, say(`stripe ${part + 1}`, `第 ${part + 1} 个条带`), error)
      }
    }
  }

  private async stripeReader(part: number, columns: readonly number[]): Promise<ValueReader> {
    const { tail } = this
    const type: StructType = { kind: 'struct', fields: columns.map((column) => this.columns[column]!) }
    if (columns.length === 0) return structReader(type, [])
    const ids = new Set([0, ...columns.flatMap((column) => flatten(this.nodes[column]!).map(({ id }) => id))])
    const stripe = await StripeStreams.open(tail, tail.stripes[part]!, ids, columns.length === this.nodes.length)
    const fields = columns.map((column) => {
      const { name } = this.columns[column]!
      const place = say(`column ${name} of stripe ${part + 1}`, `第 ${part + 1} 个条带的字段 ${name} `)
      return placed(tail.file, place, () => columnReader(this.nodes[column]!, stripe))
    })
    const table = structReader(type, fields)
    return tail.root.kind === 'struct' ? withNulls({ ...tail.root, type }, stripe, table) : table
  }

  private statisticsOf(stripe: number): readonly Statistics[] {
    if (this.decoded?.stripe === stripe) return this.decoded.columns
    try {
      const { columns = [] } = decode(STRIPE_STATISTICS, this.tail.statistics[stripe] ?? new Uint8Array(0))
      this.decoded = { stripe, columns }
      return columns
    } catch {
      // The rows can be read without them.
      return []
    }
  }
}

export async function openOrc(file: InputFile, settings: ReadSettings): Promise<FileReader> {
  try {
    return new OrcReader(await readTail(file), settings)
  } catch (error) {
    throw asBadFile(file, say('the ORC footer', 'ORC 文件尾'), error)
  }
}
