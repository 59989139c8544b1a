// Every touch of DuckDB's own memory. A wrong length here ends the process, so nothing else holds a pointer.
import duckdb, { type DataChunk, type Vector } from '@duckdb/node-bindings'
import { copyBytes, isPresent, viewOf, type Column } from '@penstock/core'

/** A string is its length, then either its bytes or the first four and a pointer to them all. */
const STRING_BYTES = 16
const INLINE_BYTES = 12
const WORD = 2 ** 32
/** Strings that lie this close are reached through one view. */
const MOST_GAP = 64

/** Never read. While none of the binding's buffers is alive, a collection discards every loop that was compiled for them. */
const samples: Uint8Array[] = []

function keepingShape(buffer: Uint8Array): Uint8Array {
  samples[0] ??= buffer
  return buffer
}

export function putBytes(vector: Vector, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
  if (byteLength > 0) duckdb.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength)
}

export function putValidity(vector: Vector, validity: Uint8Array, rows: number): void {
  duckdb.vector_ensure_validity_writable(vector)
  duckdb.copy_data_to_vector_validity(vector, 0, validity.buffer as ArrayBuffer, validity.byteOffset, (rows + 7) >> 3)
}

/** Some rows of `width` bytes each, valid until the vector changes. */
function peekBytes(vector: Vector, width: number, start: number, end: number): Uint8Array {
  if (start === end) return new Uint8Array(0)
  return keepingShape(duckdb.vector_get_data(vector, end * width)).subarray(start * width)
}

/** A copy of some rows of `width` bytes each. */
export function getBytes(vector: Vector, width: number, start: number, end: number): Uint8Array {
  return new Uint8Array(peekBytes(vector, width, start, end))
}

/** A copy of the bitmap of the first `rows`; undefined where DuckDB keeps none. */
export function getValidity(vector: Vector, rows: number): Uint8Array | undefined {
  const validity: Uint8Array | null = rows > 0 ? duckdb.vector_get_validity(vector, (rows + 7) >> 3) : null
  return validity ? new Uint8Array(validity) : undefined
}

/** Holds a column's bytes in one piece, for its strings to point into until `release`. */
export class StringHeap {
  private readonly chunk: DataChunk = duckdb.create_data_chunk([duckdb.create_logical_type(duckdb.Type.BLOB)])

  /** `bytes` is longer than an inline string. */
  addressOf(bytes: Uint8Array): number {
    const vector = duckdb.data_chunk_get_vector(this.chunk, 0)
    duckdb.vector_assign_string_element_len(vector, 0, bytes)
    return addressAt(viewOf(getBytes(vector, STRING_BYTES, 0, 1)), 0)
  }

  release(): void {
    duckdb.data_chunk_reset(this.chunk)
  }
}

function addressAt(strings: DataView, at: number): number {
  return strings.getUint32(at + 8, true) + strings.getUint32(at + 12, true) * WORD
}

/** DuckDB copies from it at once. Each new buffer would bring the next full collection nearer. */
const scratch = new Uint8Array(duckdb.vector_size() * STRING_BYTES)

export function putStrings(vector: Vector, { data, offsets, length }: Column, heap: StringHeap): void {
  const from = viewOf(data)
  const bytes = length * STRING_BYTES
  const to = viewOf(bytes <= scratch.length ? scratch.subarray(0, bytes).fill(0) : new Uint8Array(bytes))
  let base = 0
  for (let row = 0, at = 0; row < length; row++, at += STRING_BYTES) {
    const start = offsets[row]!
    const size = offsets[row + 1]! - start
    to.setUint32(at, size, true)
    if (size <= INLINE_BYTES) copyBytes(from, start, to, at + 4, size)
    else {
      base ||= heap.addressOf(data.subarray(0, offsets[length]))
      to.setInt32(at + 4, from.getInt32(start, true), true)
      to.setUint32(at + 8, base + start, true)
      to.setUint32(at + 12, Math.floor((base + start) / WORD), true)
    }
  }
  putBytes(vector, to)
}

/** The length of each string. What a row holds where `validity` is clear is never looked at. */
export function stringSizes(vector: Vector, rows: number, validity: Uint8Array | undefined): Uint32Array {
  const strings = viewOf(peekBytes(vector, STRING_BYTES, 0, rows))
  const sizes = new Uint32Array(rows)
  for (let row = 0; row < rows; row++)
    if (isPresent(validity, row)) sizes[row] = strings.getUint32(row * STRING_BYTES, true)
  return sizes
}

/** The rows from `start` on, whose lengths are `sizes`. */
export function getStrings(vector: Vector, start: number, sizes: Uint32Array): Pick<Column, 'data' | 'offsets'> {
  const { length } = sizes
  const offsets = new Int32Array(length + 1)
  for (let row = 0; row < length; row++) offsets[row + 1] = offsets[row]! + sizes[row]!
  const data = new Uint8Array(offsets[length]!)
  if (data.length === 0) return { data, offsets }
  const to = viewOf(data)
  const strings = viewOf(getBytes(vector, STRING_BYTES, start, start + length))
  let [run, runStart, runEnd] = [to, 0, 0]
  for (let row = 0, at = 0; row < length; row++, at += STRING_BYTES) {
    const size = sizes[row]!
    if (size <= INLINE_BYTES) {
      copyBytes(strings, at + 4, to, offsets[row]!, size)
      continue
    }
    const address = addressAt(strings, at)
    if (address < runStart || address + size > runEnd) {
      runStart = address
      runEnd = endOfRun(strings, sizes, row)
      run = viewOf(keepingShape(duckdb.get_data_from_pointer(strings.buffer as ArrayBuffer, at + 8, runEnd - runStart)))
    }
    copyBytes(run, address - runStart, to, offsets[row]!, size)
  }
  return { data, offsets }
}

/** The address at which the strings that follow that of `first` in memory end. */
function endOfRun(strings: DataView, sizes: Uint32Array, first: number): number {
  const start = addressAt(strings, first * STRING_BYTES)
  let end = start
  for (let row = first; row < sizes.length; row++) {
    if (sizes[row]! <= INLINE_BYTES) continue
    const address = addressAt(strings, row * STRING_BYTES)
    if (address < start || address > end + MOST_GAP) break
    end = Math.max(end, address + sizes[row]!)
  }
  return end
}
