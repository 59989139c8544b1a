// What JSON and Excel share in typing columns: their cells come a record at a time, and each says what it is.
import { viewOf, type Cells } from '@penstock/core'
import type { FilePart, InputFile } from '../format.ts'
import type { TextColumn, TypeGuess } from '../text/index.ts'

export const SAMPLE_BYTES = 4 << 20
export const SAMPLE_ROWS = 20_000

/** Where one column's sampled cells lie, by their kind. */
export class ColumnSample {
  readonly #kinds = new Map<number, { starts: number[]; lengths: number[]; lines: number[] }>()

  add(kind: number, start: number, end: number, line: number): void {
    let cells = this.#kinds.get(kind)
    if (!cells) this.#kinds.set(kind, (cells = { starts: [], lengths: [], lines: [] }))
    cells.starts.push(start)
    cells.lengths.push(end - start)
    cells.lines.push(line)
  }

  has(kind: number): boolean {
    return this.#kinds.has(kind)
  }

  show(guess: TypeGuess, bytes: Uint8Array, kind: number, as: Parameters<TypeGuess['addCells']>[2]): void {
    const found = this.#kinds.get(kind)
    if (!found) return
    const [starts, lengths] = [Int32Array.from(found.starts), Int32Array.from(found.lengths)]
    const cells: Cells = { bytes, view: viewOf(bytes), count: starts.length, starts, lengths }
    guess.addCells(cells, found.lines, as)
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
