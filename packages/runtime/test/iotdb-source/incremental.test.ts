import type { SourceTable } from '@penstock/core'
import { scratchIotdb, type ScratchIotdb } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { folderWith, stored } from '../files/support.ts'
import { lines, scratch } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'

const [MINUTE, HOUR] = [60_000, 3_600_000]
const NOON = Date.parse('2024-01-01T12:00Z')
const FUTURE = Date.parse('2099-01-01T00:00Z')

/** In the table model each is two tags, such that mixing one's first with another's second names a third. */
const TAGS = { live: "'a', 'x'", behind: "'a', null", stopped: "null, 'x'", fresh: 'null, null', early: "'b', 'x'" }
type Point = readonly [device: keyof typeof TAGS, time: number, value: number]

const CASES = [
  ['tree', 'table', 'postgres'],
  ['tree', 'query', 'parquet'],
  ['table', 'table', 'parquet'],
  ['table', 'query', 'postgres'],
] as const

describeWith(['iotdb', 'series-clients', 'postgres', 'pyarrow'], 'a watermark for each device', () => {
  let iotdb: ScratchIotdb
  let made = 0
  beforeAll(async () => void (iotdb = await scratchIotdb()))
  afterAll(() => iotdb.drop())

  async function sourceOf(model: 'tree' | 'table', kind: 'table' | 'query') {
    const { tree, table } = iotdb
    const name = model === 'tree' ? `${tree.path}.p${made++}` : `${table.prefix}t${made++}`
    if (model === 'table') await table.sql(`create table ${name} (g string tag, h string tag, v double field)`)
    const insert = ([device, time, value]: Point) =>
      model === 'tree'
        ? `insert into ${name}.${device}(time, v) values (${time}, ${value})`
        : `insert into ${name} values (${time}, ${TAGS[device]}, ${value})`
    const query = `select * from ${model === 'tree' ? `${name}.* align by device` : name}`
    const whole = model === 'tree' ? `${name}.*` : name
    const read: SourceTable = {
      ...(kind === 'query' ? { name: 'q', query } : { name: whole }),
      cursor: model === 'tree' ? 'Time' : 'time',
    }
    return { read, add: (...points: Point[]) => iotdb[model].sql(...points.map(insert)) }
  }

  async function targetOf(kind: 'postgres' | 'parquet') {
    const to = kind === 'postgres' ? await scratch('postgres') : await folderWith()
    const rows = () => ('sql' in to ? lines(to, 'select v from points') : stored(to, 'points'))
    const values = async () => (await rows()).map((line) => Number(line.split('|').at(-1))).sort((a, b) => a - b)
    return { to, values, options: kind === 'parquet' ? { format: 'parquet' } : undefined }
  }

  test.for(CASES)('%s model, from a %s into %s', async ([model, kind, into]) => {
    const [{ read, add }, { to, values, options }] = [await sourceOf(model, kind), await targetOf(into)]
    const job = jobOf(iotdb[model], to, {
      source: { tables: [read] },
      sink: { options, tables: [{ source: read.name, name: 'points' }] },
    })
    await add(
      ['live', NOON - 2 * HOUR, 1],
      ['live', NOON, 2],
      ['behind', NOON - 9 * HOUR, 3],
      ['behind', NOON - 5 * HOUR, 4],
      ['stopped', NOON - 30 * HOUR, 5],
      ['live', FUTURE, 6],
    )
    expect(await job.ok()).toMatchObject({ read: 6, written: 6 })

    await add(
      ['behind', NOON - 4 * HOUR, 7],
      ['fresh', NOON - 50 * HOUR, 8],
      ['live', NOON - 5 * MINUTE, 9],
      ['live', NOON + HOUR, 10],
      ['early', FUTURE, 11],
    )
    // Neither of the two that lie well before their own device's watermark is read again.
    expect(await job.ok()).toMatchObject({ read: 9, written: 5 })
    expect(await job.ok()).toMatchObject({ written: 0 })

    await add(['behind', NOON - 3 * HOUR, 12], ['early', NOON - 60 * HOUR, 13])
    expect(await job.ok()).toMatchObject({ written: 2 })
    expect(await values()).toEqual(Array.from({ length: 13 }, (_, i) => i + 1))
  })

  test('a target that could not tell the devices apart is refused', async () => {
    const [{ read }, { to }] = [await sourceOf('table', 'table'), await targetOf('postgres')]
    const fields = ['time', 'g', 'v'].map((name) => ({ source: name, target: name }))
    const job = jobOf(iotdb.table, to, {
      source: { tables: [read] },
      sink: { tables: [{ source: read.name, name: 'points', fields }] },
    })
    expect(await job.fails()).toContain('g, h must be mapped')
  })

  test('a time that is read as a number is not held back by a point in the future', async () => {
    const [{ read, add }, { to, values }] = [await sourceOf('tree', 'query'), await targetOf('postgres')]
    const table = { ...read, cursor: 'ts', options: { schema: { ts: 'bigint', device_name: 'string', v: 'double' } } }
    const job = jobOf(iotdb.tree, to, {
      source: { tables: [table] },
      sink: { tables: [{ source: 'q', name: 'points' }] },
    })
    await add(['live', NOON, 1], ['live', FUTURE, 2])
    await job.ok()
    await add(['live', NOON + HOUR, 3])
    expect(await job.ok()).toMatchObject({ written: 1 })
    expect(await values()).toEqual([1, 2, 3])
  })
})
