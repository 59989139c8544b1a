import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratchIotdb, type ScratchIotdb } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { expectExit, Penstock } from './support/penstock.ts'

/** Runs an example with one name changed to a scratch one, and gives the lines that it prints. */
async function printed(example: string, name: string, scratchName: string, IOTDB_URL: string): Promise<string[]> {
  const penstock = new Penstock()
  const text = readFileSync(join(import.meta.dirname, '../../../examples', example), 'utf8')
  const outcome = await penstock.run(['run', penstock.file(example, text.replace(name, scratchName))], { IOTDB_URL })
  expectExit(outcome, 0)
  return outcome.stdout.trimEnd().split('\n')
}

const linesOf = (device: string) => [
  `{"ts":"2024-01-01 00:00:00.001+00","device_name":"${device}","temperature":21.5,"humidity":40.25,"status":true}`,
  `{"ts":"2024-01-01 00:00:01+00","device_name":"${device}","temperature":0.1,"humidity":null,"status":false}`,
]

describeWith(['iotdb', 'series-clients'], 'the examples that print IoTDB’s rows', () => {
  let iotdb: ScratchIotdb
  beforeAll(async () => void (iotdb = await scratchIotdb()))
  afterAll(() => iotdb.drop())

  test('tree model', async () => {
    const { path, sql } = iotdb.tree
    const device = `${path}.seatunnel.source.device`
    await sql(`insert into ${device}(time, status, humidity, temperature)
               values (1704067200001, true, 40.25, 21.5), (1704067201000, false, null, 0.1)`)
    expect(await printed('iotdb-tree-to-console.yaml', 'root.testdb', path, iotdb.server.url())).toEqual(
      linesOf(device),
    )
  })

  test('table model', async () => {
    const { prefix, sql, url } = iotdb.table
    await sql(
      `create table ${prefix}t (device_id string tag, status boolean field, humidity double field, temperature double field)`,
      `insert into ${prefix}t values (1704067200001, 'd1', true, 40.25, 21.5), (1704067201000, 'd1', false, null, 0.1)`,
    )
    expect(await printed('iotdb-table-to-console.yaml', 'sensors', `${prefix}t`, url)).toEqual(linesOf('d1'))
  })
})
