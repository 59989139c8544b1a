import { describe, expect, onTestFinished, test } from 'vitest'
import { scratchDatabase, type ServerName } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { assertContents, checksums } from './checksum.ts'
import { measure } from './measure.ts'
import { median } from './report.ts'
import { SHAPES, type Shape } from './shapes.ts'
import { line, script } from './shell.ts'
import { generateRows, mirrorRows } from './source.ts'

describeWith(['mariadb', 'postgres'], "the benchmark's check", () => {
  async function scratch(name: ServerName) {
    const database = await scratchDatabase(name)
    onTestFinished(database.drop)
    return database
  }

  async function copied(shape: Shape) {
    const tables = { shape, tables: ['t'] }
    const [source, target] = [await scratch('mariadb'), await scratch('postgres')]
    await generateRows(source, tables, 200)
    await mirrorRows(source, target, tables)
    const expected = await checksums(source, tables)
    return { target, expected, check: () => assertContents(target, tables, expected) }
  }

  test.for(Object.entries(SHAPES))('accepts an exact copy of %s', async ([, shape]) => {
    const { expected, check } = await copied(shape)
    expect(expected).toEqual([expect.stringMatching(/^t: 200 rows, checksum \d+,/)])
    await expect(check()).resolves.toBeUndefined()
  })

  test.for([
    "update t set updated = updated + interval '1 microsecond' where id = 7",
    "update t set note = '' where id = 10",
    'update t set discount = discount + 1e-15 where id = 7',
    'delete from t where id = 7',
    'alter table t drop constraint t_pkey',
  ])('refuses a copy after: %s', async (damage) => {
    const { target, check } = await copied(SHAPES.orders)
    await target.sql(damage)
    await expect(check()).rejects.toThrow('Wrong contents')
  })
})

describe('measuring', () => {
  test('adds up the memory of processes that run together', async () => {
    const hog = line({ file: process.execPath, args: ['-e', 'Buffer.alloc(2 ** 27, 1); setTimeout(() => {}, 3000)'] })
    const { seconds, cpuSeconds, peakMegabytes } = await measure(script([`${hog} | ${hog}`]))
    expect(seconds).toBeGreaterThan(3)
    expect(cpuSeconds).toBeGreaterThan(0)
    expect(peakMegabytes).toBeGreaterThan(256)
  })

  test('gives no figure for a command that fails', async () => {
    await expect(measure(script(['{ echo broken >&2; exit 3; } | cat']))).rejects.toThrow('Exit code 3. broken')
  })

  test('takes the median', () => {
    expect([median([10, 9, 1]), median([4, 1, 2, 30])]).toEqual([9, 3])
  })
})
