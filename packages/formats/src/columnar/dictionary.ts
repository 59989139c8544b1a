import { copyBytes, makeColumn, viewOf, widthOf, type Column, type LogicalType } from '@penstock/core'
import { ByteBuffer } from './byte-buffer.ts'

const MIXER = 0x9e3779b1 | 0
/** Unknown to whoever made the data, so that it cannot be made to collide. Ids do not depend on it. */
const SEED = (Math.random() * 2 ** 32) | 0

/** Up to 4 bytes, different values of one length have different hashes. */
function hashOf(view: DataView, start: number, length: number): number {
  let hash = SEED ^ (length << 24)
  if (length < 4) {
    for (let i = 0; i < length; i++) hash ^= view.getUint8(start + i) << (8 * i)
    return Math.imul(hash, MIXER)
  }
  const last = start + length - 4
  for (let at = start; at < last; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), MIXER)
    hash ^= hash >>> 15
  }
  return Math.imul(hash ^ view.getInt32(last, true), MIXER)
}

/** For two values of one hash and one length, whose last four bytes then agree if the rest do. */
function sameBytes(a: DataView, atA: number, b: DataView, atB: number, length: number): boolean {
  for (let i = 0; i < length - 4; i += 4) if (a.getInt32(atA + i, true) !== b.getInt32(atB + i, true)) return false
  return true
}

/** Numbers byte strings from 0, in the order they are first seen. */
export class ByteDictionary {
  size = 0
  /** Entry `id` lies from `offsets[id]` to `offsets[id + 1]`. */
  readonly data = new ByteBuffer()
  offsets = new Int32Array(17)
  private hashes = new Int32Array(16)
  /** Each holds an id plus 1, at the place that the top bits of its hash give. At most a quarter are in use. */
  private slots = new Int32Array(64)
  private shift = 26

  idOf(view: DataView, start: number, length: number): number {
    const { slots, offsets, hashes } = this
    const hash = hashOf(view, start, length)
    for (let slot = hash >>> this.shift; ; slot = (slot + 1) & (slots.length - 1)) {
      const id = slots[slot]! - 1
      if (id < 0) return this.add(view, start, length, hash, slot)
      if (hashes[id] !== hash) continue
      const at = offsets[id]!
      if (offsets[id + 1]! - at === length && sameBytes(view, start, this.data.view, at, length)) return id
    }
  }

  /** The id of each row of a column that has no NULL and is neither boolean nor nested. `nanos` are ignored. */
  idsOf({ type, length, data, offsets }: Column, ids: Int32Array = new Int32Array(length)): Int32Array {
    const view = viewOf(data)
    const width = widthOf(type)
    if (width > 0) for (let row = 0; row < length; row++) ids[row] = this.idOf(view, row * width, width)
    else
      for (let row = 0; row < length; row++)
        ids[row] = this.idOf(view, offsets[row]!, offsets[row + 1]! - offsets[row]!)
    return ids
  }

  /** The entries, in the order of their ids. */
  column(type: LogicalType): Column {
    const offsets = widthOf(type) > 0 ? undefined : this.offsets.subarray(0, this.size + 1)
    return makeColumn({ type, length: this.size, data: this.data.contents(), offsets })
  }

  private add(view: DataView, start: number, length: number, hash: number, slot: number): number {
    const { data } = this
    const id = this.size++
    data.reserve(length)
    copyBytes(view, start, data.view, data.length, length)
    data.length += length
    this.offsets[id + 1] = data.length
    this.hashes[id] = hash
    this.slots[slot] = id + 1
    if (this.size === this.hashes.length) this.grow()
    return id
  }

  private grow(): void {
    const { size } = this
    const [offsets, hashes, slots] = [new Int32Array(size * 2 + 1), new Int32Array(size * 2), new Int32Array(size * 8)]
    offsets.set(this.offsets)
    hashes.set(this.hashes)
    this.shift--
    for (let id = 0; id < size; id++) {
      let slot = hashes[id]! >>> this.shift
      while (slots[slot] !== 0) slot = (slot + 1) & (slots.length - 1)
      slots[slot] = id + 1
    }
    this.offsets = offsets
    this.hashes = hashes
    this.slots = slots
  }
}
