// Writers of text and bytes.
import { comparer, type Column, type LogicalType } from '@penstock/core'
import { ByteBuffer, plainBytes } from '../../columnar/byte-buffer.ts'
import { ByteDictionary } from '../../columnar/dictionary.ts'
import { gather } from '../../columnar/rows.ts'
import { ENCODINGS, type Encoding } from '../layout.ts'
import { IntegerEncoder } from '../runs/encode-integers.ts'
import { LONGEST_RUN } from '../runs/packing.ts'
import { finishRuns, lengthPairs, type Target, type ValueWriter } from './values.ts'

/** A dictionary is judged once it has seen this many values, or holds this many bytes. */
const TRIAL_VALUES = 10_000
const TRIAL_BYTES = 1 << 20
/** It is kept while it and the ids take less than this part of the plain size. */
const WORTHWHILE = 0.8

export function directWriter({ summary, open }: Target, stream: 'data' | 'dictionaryData' = 'data'): ValueWriter {
  const out = open(stream)
  const lengths = new IntegerEncoder(open('length'), false)
  return {
    add(values) {
      const size = values.offsets[values.length]!
      out.append(values.data.subarray(0, size))
      lengths.add(lengthPairs(values))
      if (stream === 'data') summary.sum += size
      if (values.type.kind === 'text') summary.extremes.add(values)
    },
    finish: () => finishRuns(lengths),
  }
}

/** Starts each stripe with a dictionary, and gives it up when it does not pay. */
export class TextWriter implements ValueWriter {
  private readonly target: Target
  private readonly type: LogicalType
  private dictionary = new ByteDictionary()
  private ids = new ByteBuffer()
  private plainBytes = 0
  private direct: ValueWriter | undefined

  constructor(target: Target, type: LogicalType) {
    this.target = target
    this.type = type
  }

  get heldBytes(): number {
    const { data, offsets } = this.dictionary
    // Its hash table takes five times the room of its offsets.
    return this.ids.length + data.length + 6 * offsets.byteLength
  }

  add(values: Column): void {
    if (this.direct) return this.direct.add(values)
    this.ids.append(plainBytes(this.dictionary.idsOf(values)))
    this.plainBytes += values.offsets[values.length]!
    if (this.ids.length >= 4 * TRIAL_VALUES || this.dictionary.data.length >= TRIAL_BYTES) this.judge()
  }

  finish(): Encoding {
    if (!this.direct) this.judge()
    if (this.direct) return this.direct.finish()
    const entries = this.dictionary.column(this.type)
    const order = Int32Array.from({ length: entries.length }, (_, id) => id).sort(comparer(entries, entries))
    const writer = directWriter(this.target, 'dictionaryData')
    writer.add(gather(entries, order))
    writer.finish()
    this.writeIds(order)
    this.target.summary.sum = this.plainBytes
    return { kind: ENCODINGS.dictionaryV2, dictionarySize: entries.length }
  }

  private get idList(): Int32Array {
    return new Int32Array(this.ids.bytes.buffer, 0, this.ids.length / 4)
  }

  private judge(): void {
    const { size, data } = this.dictionary
    const idBytes = (this.idList.length * Math.log2(size + 1)) / 8
    if (data.length + idBytes < WORTHWHILE * this.plainBytes) return
    this.direct = directWriter(this.target)
    this.direct.add(gather(this.dictionary.column(this.type), this.idList))
    this.dictionary = new ByteDictionary()
    this.ids = new ByteBuffer()
  }

  private writeIds(order: Int32Array): void {
    const places = new Int32Array(order.length)
    for (let place = 0; place < order.length; place++) places[order[place]!] = place
    const encoder = new IntegerEncoder(this.target.open('data'), false)
    const ids = this.idList
    const pairs = new Int32Array(2 * LONGEST_RUN)
    for (let start = 0; start < ids.length; start += LONGEST_RUN) {
      const count = Math.min(LONGEST_RUN, ids.length - start)
      for (let i = 0; i < count; i++) pairs[2 * i] = places[ids[start + i]!]!
      encoder.add(pairs.subarray(0, 2 * count))
    }
    encoder.finish()
  }
}
