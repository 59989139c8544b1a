// Reads the workbook on standard input, and prints its number of rows and its last cell.
import { buffer } from 'node:stream/consumers'
import { rowTexts } from '@penstock/core'
import { excel } from '../../src/excel/index.ts'

const bytes = await buffer(process.stdin)
const reader = await excel.open(
  {
    name: 'large.xlsx',
    size: bytes.length,
    read: async (start, length) => bytes.subarray(start, start + length),
    async *stream(start) {
      yield bytes.subarray(start)
    },
  },
  {},
)
let rows = 0
let last: string | null | undefined
for await (const batch of reader.read([...reader.columns.keys()])) {
  rows += batch.length
  last = rowTexts(batch, [batch.length - 1])[0]!.at(-1)
}
process.stdout.write(`${rows} ${last}`)
