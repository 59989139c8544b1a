import { comparer, extremeRows, isPresent, rowsWhere } from '@penstock/core'
import { columnOf } from '@penstock/core/testing'
import { expect } from 'vitest'
import type { FileReader } from '../../src/format.ts'

/** Reads each part on its own, and finds its values within its bounds. Gives the number of bounds that it checked. */
export async function expectTrueBounds(reader: FileReader): Promise<number> {
  let checked = 0
  for (const [part, facts] of reader.parts.entries()) {
    const batches = await Array.fromAsync(reader.read([...reader.columns.keys()], [part]))
    for (const [place, { name, type }] of reader.columns.entries()) {
      const { least, greatest, nulls } = facts.boundsOf(name)
      const columns = batches.map((batch) => batch.columns[place]!)
      const absent = columns.flatMap(({ length, validity }) => rowsWhere(length, (row) => !isPresent(validity, row)))
      if (nulls !== undefined) expect(nulls, name).toBe(absent.length)
      for (const [end, bound] of [least, greatest].entries()) {
        if (bound === undefined) continue
        checked++
        for (const column of columns) {
          const row = extremeRows(column)?.[end]
          const order = row === undefined ? 0 : comparer(column, columnOf([bound], type))(row, 0)
          expect(end === 0 ? order >= 0 : order <= 0, `${name} against ${bound}`).toBe(true)
        }
      }
    }
  }
  return checked
}
