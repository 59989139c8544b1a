import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { workbookOf } from './support.ts'

// A twelfth of 600,000 rows in 512 MiB. The million strings alone would not fit, if they were kept in the heap.
const [ROWS, COLUMNS, HEAP_MIB] = [50_000, 20, 32]

test('a large workbook of distinct strings is read in a small heap', async () => {
  const lines = (cell: (row: number, column: number) => string) =>
    Array.from({ length: ROWS + 1 }, (_, row) => Array.from({ length: COLUMNS }, (__, i) => cell(row, i)).join(''))
  const strings = lines((row, column) => `<si><t>r${row}c${column}</t></si>`).join('')
  const rows = lines((row, column) => `<c t="s"><v>${row * COLUMNS + column}</v></c>`)
  const input = await workbookOf({ sheets: { Data: `<row>${rows.join('</row><row>')}</row>` }, strings, stored: true })
  const script = join(import.meta.dirname, 'count-cells.ts')
  const output = execFileSync(process.execPath, [`--max-old-space-size=${HEAP_MIB}`, script], { input })
  expect(output.toString()).toBe(`${ROWS} r${ROWS}c${COLUMNS - 1}`)
})
