import { textsOf, takeColumn, viewOf, isPresent, type Column } from '@penstock/core'
import { ByteDictionary } from '../columnar/dictionary.ts'

/** Numbers the combinations of some text columns' values from 0, in the order they are first seen. */
export class Devices {
  /** By number. */
  readonly tags: (string | null)[][] = []
  private readonly values: ByteDictionary[] = []
  private readonly combinations = new ByteDictionary()

  /** With no columns, every row is of one device. */
  numbersOf(length: number, columns: readonly Column[]): Int32Array {
    const width = columns.length
    const ids = new Int32Array(length * width)
    for (const [place, { data, offsets, validity }] of columns.entries()) {
      const [dictionary, view] = [(this.values[place] ??= new ByteDictionary()), viewOf(data)]
      for (let row = 0; row < length; row++) {
        const start = offsets[row]!
        ids[row * width + place] = isPresent(validity, row)
          ? dictionary.idOf(view, start, offsets[row + 1]! - start)
          : -1
      }
    }
    const [numbers, view] = [new Int32Array(length), new DataView(ids.buffer)]
    const firsts: number[] = []
    for (let row = 0; row < length; row++) {
      numbers[row] = this.combinations.idOf(view, row * width * 4, width * 4)
      if (numbers[row] === this.tags.length + firsts.length) firsts.push(row)
    }
    const texts = columns.map((column) => textsOf(takeColumn(column, firsts)))
    for (const i of firsts.keys()) this.tags.push(texts.map((values) => values[i] ?? null))
    return numbers
  }
}
