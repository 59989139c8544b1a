import { ByteBuffer } from 'flatbuffers'
import { check } from '../columnar/damage.ts'

/** The library trusts every offset and length. This makes one that points outside the bytes `Damage`. */
export class CheckedFlatbuffer extends ByteBuffer {
  override readInt32(offset: number): number {
    check(offset >= 0 && offset + 4 <= this.capacity())
    return super.readInt32(offset)
  }

  override __vector_len(offset: number): number {
    const length = super.__vector_len(offset)
    check(length >= 0 && length * 4 <= this.capacity())
    return length
  }
}

export function present<Value>(value: Value | null | undefined): Value {
  check(value != null)
  return value
}

export function vector<Item>(length: number, itemAt: (place: number) => Item | null): Item[] {
  return Array.from({ length }, (_, place) => present(itemAt(place)))
}

/** A length or an offset. */
export function size(value: bigint | number): number {
  check(value >= 0 && value <= Number.MAX_SAFE_INTEGER)
  return Number(value)
}
