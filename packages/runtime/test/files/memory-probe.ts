// Writes 400 MB as a Parquet table and reads it back, then prints the rows and its own peak memory.
import { makeColumn, type Batch, type TableLoad } from '@penstock/core'
import { openEndpoint } from '@penstock/connectors'

const [ROWS, BYTES, BATCHES] = [1_000, 1_000, 400]
const [path, partitions] = [process.argv[2], Number(process.argv[3])]
const INTEGER = { kind: 'int', bits: 32 } as const

function* batches(): Generator<Batch> {
  const offsets = Int32Array.from({ length: ROWS + 1 }, (_, row) => row * BYTES)
  for (let batch = 0; batch < BATCHES; batch++) {
    const data = Buffer.alloc(ROWS * BYTES, 'x')
    for (let row = 0; row < ROWS; row++) data.write(`${batch}-${row}`, row * BYTES)
    const parts = Int32Array.from({ length: ROWS }, (_, row) => row % (partitions || 1))
    const part = makeColumn({ type: INTEGER, length: ROWS, data: new Uint8Array(parts.buffer) })
    yield { length: ROWS, columns: [makeColumn({ type: { kind: 'text' }, length: ROWS, data, offsets }), part] }
  }
}

const context = { signal: new AbortController().signal, notice: () => {} }
const { sink, source } = await openEndpoint({ connector: 'file', options: { path } }, {}, context)
const columns = [
  { name: 'text', type: { kind: 'text' }, nativeType: '', nullable: true },
  { name: 'part', type: INTEGER, nativeType: '', nullable: true },
] as const
const keys = { primaryKey: [], uniqueKeys: [], foreignKeys: [], indexed: [], partitionKeys: partitions ? ['part'] : [] }
const wanted = { name: 't', kind: 'table', connector: 'file', columns, ...keys } as const
const { schema } = await sink!.designTable(wanted, new Map(), { compression: 'none' })
const load: TableLoad = {
  id: '0123456789abcdef',
  table: 't',
  fence: 1,
  target: schema,
  create: true,
  columns: ['text', 'part'],
  mode: 'append',
  keys: [],
  zeroDateColumns: [],
  tasks: 1,
  signature: '',
  direct: false,
  careful: false,
}
const receipt = { read: 0, written: 0, rejected: 0, zeroDates: {} }
const claim = await sink!.claim([load])
await claim.prepare(load)
const writer = await sink!.openTask(load, 0)
await writer.write(batches())
await writer.finish(receipt)
await writer.close()
await claim.commit([{ load, receipt }])
await claim.release()

let rows = 0
for await (const { length } of source!.read({ relation: { schema }, columns: load.columns })) rows += length
console.log(JSON.stringify({ rows, megabytes: process.resourceUsage().maxRSS / 1_024 }))
