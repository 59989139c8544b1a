// What JSON and Excel share in typing columns: their cells come a record at a time, and each says what it is.
import { viewOf } from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import type { FilePart, InputFile } from '../format.ts'
import type { TextColumn, TypeGuess } from '../text/index.ts'

export const SAMPLE_BYTES = 4 << 20

/** Where one column's sampled cells lie, by their kind. It is kept outside the heap. */
export class ColumnSample {
  readonly #kinds: (Record<'starts' | 'lengths' | 'lines', ByteBuffer> | undefined)[] = []

  add(kind: number, start: number, end: number, line: number): void {
    const cells = (this.#kinds[kind] ??= {
      starts: new ByteBuffer(),
      lengths: new ByteBuffer(),
      lines: new ByteBuffer(),
    })
    cells.starts.int32(start)
    cells.lengths.int32(end - start)
    cells.lines.int32(line)
  }

  has(kind: number): boolean {
    return this.#kinds[kind] !== undefined
  }

  show(guess: TypeGuess, bytes: Uint8Array, kind: number, as: Parameters<TypeGuess['addCells']>[2]): void {
    const found = this.#kinds[kind]
    if (!found) return
    const count = found.starts.length / 4
    const valuesOf = (list: ByteBuffer): Int32Array => new Int32Array(list.bytes.buffer, 0, count)
    const cells = {
      bytes,
      view: viewOf(bytes),
      count,
      starts: valuesOf(found.starts),
      lengths: valuesOf(found.lengths),
    }
    guess.addCells(cells, valuesOf(found.lines), as)
  }
}

export function holdsNumbers({ schema: { type } }: TextColumn): boolean {
  return type.kind === 'int' || type.kind === 'float' || type.kind === 'decimal' || type.kind === 'numeric'
}

/** Whether its real numbers need `useComma`, to be read like those that are written as text beside them. */
export function needsComma(column: TextColumn): boolean {
  return column.marks === 'comma' && holdsNumbers(column)
}

export function useComma(bytes: Uint8Array, start: number, end: number): void {
  for (let at = start; at < end; at++) if (bytes[at] === 0x2e) bytes[at] = 0x2c
}

export function wholeFile({ size }: InputFile): FilePart[] {
  return [{ bytes: size, boundsOf: () => ({}) }]
}
