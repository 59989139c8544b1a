// One stripe while it is written: a writer for each node of the tree of types.
import { makeColumn, type Batch, type Column, type StructType } from '@penstock/core'
import { dropNulls, sliceColumn } from '../../columnar/rows.ts'
import type { Codec } from '../../compression.ts'
import { STRIPE_FOOTER, type Encoding } from '../layout.ts'
import { encode } from '../protobuf.ts'
import { BitEncoder } from '../runs/bytes.ts'
import { IntegerEncoder } from '../runs/encode-integers.ts'
import { flatten, type TypeNode } from '../types.ts'
import { packAll, StripeStreams } from './streams.ts'
import { directWriter, TextWriter } from './strings.ts'
import { Summary } from './summary.ts'
import * as values from './values.ts'

function valueWriter({ type }: TypeNode, target: values.Target, children: readonly ColumnWriter[]): values.ValueWriter {
  const addFields = ({ fields }: Column): void => children.forEach((child, place) => child.add(fields![place]!))
  if (type.kind === 'struct') return { add: addFields, finish: () => values.DIRECT }
  if (type.kind === 'array' || type.kind === 'map') {
    const lengths = new IntegerEncoder(target.open('length'), false)
    const add = (lists: Column): void => {
      lengths.add(values.lengthPairs(lists))
      const elements = sliceColumn(lists.elements!, 0, lists.offsets[lists.length]!)
      if (type.kind === 'map') addFields(elements)
      else children[0]!.add(elements)
    }
    return { add, finish: () => values.finishRuns(lengths) }
  }
  if (type.kind === 'boolean') return values.booleanWriter(target)
  if (type.kind === 'float') return values.floatWriter(target)
  if (type.kind === 'decimal') return values.decimalWriter(target, type.scale)
  if (type.kind === 'timestamp' || type.kind === 'instant') return values.timestampWriter(target)
  if (type.kind === 'text') return new TextWriter(target, type)
  if (type.kind === 'binary') return directWriter(target)
  return type.kind === 'int' && type.bits === 8 ? values.byteWriter(target) : values.integerWriter(target)
}

class ColumnWriter {
  readonly summary = new Summary()
  readonly children: readonly ColumnWriter[]
  private readonly target: values.Target
  private readonly values: values.ValueWriter
  private readonly present = new BitEncoder()

  constructor(node: TypeNode, streams: StripeStreams, name = '') {
    const nameOf = (place: number): string => name || (node.type as StructType).fields[place]!.name
    this.children = node.children.map((child, place) => new ColumnWriter(child, streams, nameOf(place)))
    this.target = { name, summary: this.summary, open: (stream) => streams.open(node.id, stream) }
    this.values = valueWriter(node, this.target, this.children)
  }

  get heldBytes(): number {
    return this.present.bitmap.length + (this.values.heldBytes ?? 0)
  }

  add(column: Column): void {
    const dense = dropNulls(column)
    this.present.add(column.validity, column.length)
    this.values.add(dense)
    this.summary.values += dense.length
    this.summary.hasNull ||= dense.length < column.length
  }

  finish(): Encoding {
    if (this.summary.hasNull) this.present.finish(this.target.open('present'))
    return this.values.finish()
  }
}

export interface FinishedStripe {
  readonly blocks: readonly Uint8Array[]
  readonly footer: Uint8Array
  /** By column id. */
  readonly summaries: readonly Summary[]
}

export class StripeWriter {
  rows = 0
  private readonly root: TypeNode
  private readonly codec: Codec | undefined
  private readonly streams: StripeStreams
  /** By column id. */
  private readonly columns: readonly ColumnWriter[]

  constructor(root: TypeNode, codec: Codec | undefined) {
    this.root = root
    this.codec = codec
    this.streams = new StripeStreams(codec)
    this.columns = flatten(new ColumnWriter(root, this.streams))
  }

  /** Before compression, so that where a stripe ends does not depend on how far the pool has come. */
  get plainBytes(): number {
    return this.columns.reduce((sum, column) => sum + column.heldBytes, this.streams.plainBytes)
  }

  get heldBytes(): number {
    return this.columns.reduce((sum, column) => sum + column.heldBytes, this.streams.heldBytes)
  }

  async add({ length, columns }: Batch): Promise<void> {
    this.columns[0]!.add(makeColumn({ type: this.root.type, length, fields: columns }))
    this.rows += length
    await this.streams.compress()
  }

  async finish(): Promise<FinishedStripe> {
    const encodings = this.columns.map((column) => column.finish())
    const finished = await this.streams.finish()
    const streams = finished.map(({ column, kind, blocks }) => {
      return { column, kind, length: blocks.reduce((sum, block) => sum + block.length, 0) }
    })
    return {
      blocks: finished.flatMap(({ blocks }) => blocks),
      // With UTC as the zone, a reading is the same in every reader's zone.
      footer: await packAll(this.codec, encode(STRIPE_FOOTER, { streams, encodings, zone: 'UTC' })),
      summaries: this.columns.map(({ summary }) => summary),
    }
  }
}
