import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, readdir, rm, stat } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { textColumn, type LogicalType } from '@penstock/core'
import { Database } from './database.ts'
import { openDuck, rowNumbers } from './index.ts'
import { ask, batchOf, inSession, rowsOf } from './testing/helpers.ts'
import { varies } from './varies.ts'

const duck = await Database.open({ timeZone: 'America/New_York' })
afterAll(() => duck.close())

const TEXT: LogicalType = { kind: 'text' }
const ONE_TEXT = [{ type: TEXT }]
const TABLE = { name: 't', fields: [{ name: 'v', type: TEXT }] }
const texts = (...values: (string | null)[]) => batchOf(textColumn(values))

async function scratchTemp(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'penstock-duckdb-test-'))
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  return folder
}

test('DuckDB is loaded only when a database is opened', () => {
  const script = `const { openDuck } = await import(${JSON.stringify(join(import.meta.dirname, 'index.ts'))})
    const isLoaded = () => process.report.getReport().sharedObjects.some((path) => path.includes('libduckdb'))
    const before = isLoaded()
    await openDuck({ timeZone: 'UTC' })
    console.log(JSON.stringify([before, isLoaded()]))`
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }).stdout).toBe(
    '[false,true]\n',
  )
})

describe('a step', () => {
  test('sees one batch at a time, and goes on after a bad value or an unfinished read', () =>
    inSession(duck, async (session) => {
      const step = await session.prepare(TABLE, 'select unnest(range(v::int)) from t', ONE_TEXT)
      expect(await rowsOf(step(texts('2', '1')))).toEqual([['0'], ['1'], ['0']])
      await expect(rowsOf(step(texts('1', 'x')))).rejects.toMatchObject({ isAboutValue: true })
      for await (const batch of step(texts(...Array<string>(300).fill('10000')))) if (batch.length > 0) break
      expect(await rowsOf(step(texts('0', null)))).toEqual([])
      expect(await rowsOf(step(texts('1')))).toEqual([['0']])
    }))

  test('keeps the order of a batch that spans row groups, while others run', async () => {
    const numbers = rowNumbers(300_000)
    const table = { name: 't', fields: [{ name: 'n', type: numbers.type }] }
    const multiples = (of: number) =>
      inSession(duck, async (session) => {
        const step = await session.prepare(table, `select n from t where n % ${of} = 0`, table.fields)
        const rows = await rowsOf(step(batchOf(numbers)))
        expect(rows.flat().map(Number)).toEqual(Array.from({ length: numbers.length / of }, (_, i) => i * of))
      })
    await Promise.all([10, 20, 30].map(multiples))
  })
})

describe('a query', () => {
  test('runs in the job’s time zone', async () => {
    expect(await ask(duck, "select timestamptz '2024-07-01 02:00:00+00'::date")).toEqual([['2024-06-30']])
  })

  test.each([
    ['-03', '2024-06-30 23:00:00'],
    ['+05:30', '2024-07-01 07:30:00'],
    ['-0030', '2024-07-01 01:30:00'],
    ['-13:00', '2024-06-30 13:00:00'],
  ])('runs in the fixed offset %s', async (timeZone, wallClock) => {
    const own = await openDuck({ timeZone })
    onTestFinished(() => own.close())
    expect(await ask(own, "select timestamptz '2024-07-01 02:00:00+00'::timestamp")).toEqual([[wallClock]])
  })

  test.each(['select 1;', "select 1 where ';' <> ';--'; -- done; really\n;", 'select 1 -- ;'])(
    'may be %j',
    async (sql) => {
      expect(await ask(duck, sql)).toEqual([['1']])
    },
  )

  test('that fails after its first rows is not taken to have ended', () =>
    inSession(duck, async (session) => {
      const sql = "select if(range = 3_000_000, error('late'), range) from range(3_000_001)"
      let rows = 0
      const reading = async () => {
        for await (const { length } of session.query(sql, [{ type: { kind: 'int', bits: 64 } }])) rows += length
      }
      await expect(reading()).rejects.toMatchObject({ detail: 'late', isAboutValue: true })
      expect(rows).toBeGreaterThan(0)
    }))

  test.each([
    ["select '数据😀', nothing from t", 'nothing'],
    ["select '数据' from t wher v = 1", 'v'],
    ["select '数据' from elsewhere", 'elsewhere'],
  ])('%s is faulted at %s', async (sql, part) => {
    const place = { offset: sql.lastIndexOf(part), length: part.length, isAboutValue: false }
    await expect(duck.describe(sql, [TABLE])).rejects.toMatchObject(place)
    await inSession(duck, (session) => expect(session.prepare(TABLE, sql, ONE_TEXT)).rejects.toMatchObject(place))
  })

  test.each([
    ['random()', true],
    ['now()', true],
    ['CURRENT_DATE', true],
    ['localtimestamp', true],
    ['age(v::date)', true],
    ['age(v::date, v::date)', false],
    ["error('x')", false],
    ['upper(v)', false],
  ])('with %s varies: %s', async (expression, expected) => {
    expect(await duck.varies(await duck.parse(`select ${expression} from t`))).toBe(expected)
  })

  test('varies with every function that DuckDB knows to', async () => {
    const session = await duck.session()
    onTestFinished(() => session.close())
    const names = await session.texts(
      "select distinct function_name from duckdb_functions() where stability <> 'CONSISTENT' order by 1",
    )
    // All but `error` are refused.
    const others = ['current_query', 'current_setting', 'error', 'getvariable', 'setseed', 'sleep_ms', 'write_log']
    expect(names.filter((name) => !varies({ function_name: name }))).toEqual(others)
  })

  test('is printed from its tree with every digit, and planned', async () => {
    const printed = await duck.print(
      await duck.parse('select 9223372036854775807, 0.12345678901234567890 from range(1)'),
    )
    expect(await ask(duck, printed)).toEqual([['9223372036854775807', '0.12345678901234567890']])
    expect(JSON.stringify(await duck.plan('select length(v) from t', [TABLE]))).toContain('BIGINT')
  })

  test.each([0, 50])('without end is stopped by an abort after %i ms', async (delay) => {
    const session = await duck.session(AbortSignal.timeout(delay))
    const rows = rowsOf(session.query('select max(hash(range)) from range(1_000_000_000_000_000)', ONE_TEXT))
    await expect(rows).rejects.toMatchObject({ problem: { code: 'stopped' } })
    await session.close()
  })

  test.each(['unnest(range(100_000_000))', 'generate_series(0, 1e10::bigint, 2)', "repeat('x', 2_000_000_000)"])(
    'may not make the huge value %s',
    async (expression) => {
      await expect(ask(duck, `select ${expression}`)).rejects.toThrow('more than 10,000 characters or elements')
    },
  )

  test('is described without making one', async () => {
    await expect(duck.describe('select 1 limit len(range(100_000_000))', [])).rejects.toThrow('more than 10,000')
  })

  test('may make small values with those functions', async () => {
    const sql = `select range(date '2024-02-28', date '2024-03-01', '1 day'), range(20240101, 20240103), lpad('7', 3, '0'),
      repeat('ab', 2), repeat('a', null), list_resize([1], 2)`
    expect(await ask(duck, sql)).toEqual([
      ['["2024-02-28 00:00:00","2024-02-29 00:00:00"]', '[20240101,20240102]', '007', 'abab', null, '[1,null]'],
    ])
  })

  test('that needs too much memory is refused, and the next one runs', async () => {
    await expect(ask(duck, 'select len(list(range)) from range(100_000_000)')).rejects.toThrow('more memory')
    expect(await ask(duck, 'select 1')).toEqual([['1']])
  })
})

describe('the sandbox', () => {
  const file = import.meta.filename

  test.each([
    `from read_text('${file}')`,
    `select (select count(*) from main.GLOB('*'))`,
    `from '${file}'`,
    `from (with "a.csv" as (select 1) from "a.csv"), "a.csv"`,
    `with "a.csv" as (from "a.csv") select 1`,
    `with recursive "a.csv" as (from "a.csv" union all select 1) select 1`,
    `describe 'a.csv'`,
    'show tables',
    'from duckdb_settings',
    'from duckdb_temporary_files()',
    `from query('select 1')`,
    `select current_setting('temp_directory')`,
    `select ('temp_directory').current_setting()`,
    `select json_serialize_plan('from a.csv')`,
    'from enable_logging()',
    'with gone as (delete from t returning *) from gone',
    `copy t to 'a.csv'`,
    'select 1; drop table t',
    'select 1) union (select 2',
    'set threads = 9',
    'install httpfs',
    'select $1',
  ])('refuses %s', async (sql) => {
    const refusal = /cannot be used here|no table named|single SELECT|syntax error|placeholder/
    await expect(duck.describe(sql, [TABLE])).rejects.toThrow(refusal)
  })

  test('allows WITH, recursion and functions that make rows', async () => {
    const sql = `with recursive R(n) as (select 1 union all select n + 1 from r where n < 3), s as (from r)
      select sum(n) from S, range(2), unnest([1]), json_each('[0]')`
    expect(await ask(duck, sql)).toEqual([['12']])
  })

  test.each([
    [`select content from read_text('${file}')`, /disabled by configuration/],
    ['set threads = 9', /locked/],
    ['set enable_external_access = true', /locked/],
    ["set TimeZone = 'UTC'", /locked/],
  ])('holds without that check: %s', async (sql, refusal) => {
    const session = await duck.session()
    onTestFinished(() => session.close())
    await expect(session.texts(sql)).rejects.toThrow(refusal)
  })

  test('keeps each session’s tables to itself', () =>
    inSession(duck, async (session) => {
      await session.load(TABLE, [texts('a')])
      expect(await ask(duck, 'from t', textColumn(['b']))).toEqual([['b']])
      expect(await rowsOf(session.query('from t', ONE_TEXT))).toEqual([['a']])
    }))
})

describe('the end', () => {
  const runaway = join(import.meta.dirname, 'testing/runaway.ts')

  test('of a database that spilled leaves nothing behind, and nobody else could look', async () => {
    const temp = await scratchTemp()
    vi.stubEnv('TMPDIR', temp)
    const own = await openDuck({ timeZone: 'UTC', small: true }).finally(() => vi.unstubAllEnvs())
    const session = await own.session()
    const batch = texts(...Array.from({ length: 1000 }, (_, row) => String(row).padEnd(1000, 'x')))
    await session.load(TABLE, Array<typeof batch>(170).fill(batch))
    const folder = join(temp, (await readdir(temp))[0]!)
    expect((await stat(folder)).mode & 0o777).toBe(0o700)
    expect(await readdir(folder)).not.toEqual([])
    expect(await rowsOf(session.query("select sum(rtrim(v, 'x')::int) from t", ONE_TEXT))).toEqual([
      [String(170 * 499_500)],
    ])
    await own.close()
    expect(await readdir(temp)).toEqual([])
  })

  test.each(['SIGKILL', 'SIGTERM'] as const)('of a process by %s during a query removes the folder', async (signal) => {
    const temp = await scratchTemp()
    const child = spawn(process.execPath, [runaway], { env: { ...process.env, TMPDIR: temp } })
    onTestFinished(() => void child.kill('SIGKILL'))
    await once(child.stdout, 'data')
    expect(await readdir(temp)).toHaveLength(1)
    child.kill(signal)
    expect(await once(child, 'exit')).toEqual(signal === 'SIGKILL' ? [null, signal] : [3, null])
    await expect.poll(() => readdir(temp), { timeout: 10_000 }).toEqual([])
  })

  test('of a thread that has stopped its queries spares the process, and removes the folder', async () => {
    const temp = await scratchTemp()
    vi.stubEnv('TMPDIR', temp)
    onTestFinished(() => void vi.unstubAllEnvs())
    const thread = new Worker(runaway)
    await once(thread, 'message')
    expect(await readdir(temp)).toHaveLength(1)
    thread.postMessage('end')
    await once(thread, 'message')
    await thread.terminate()
    await expect.poll(() => readdir(temp), { timeout: 10_000 }).toEqual([])
  })
})
