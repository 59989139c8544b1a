import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import type { ServerResponse } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { databaseSyncJob, type Connection, type TableOptions } from '@penstock/core'
import { dryRun, inspect } from '@penstock/runtime'
import { scratchDatabase, wecomStandIn, type WecomStandIn } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test, vi } from 'vitest'
import { MemoryStore, runSync, type SyncOptions, type SyncResult } from '../support/run.ts'

// Both sides take a minute to be much shorter, ours with a margin for a busy machine.
const MINUTE = 200
vi.mock('../../../connectors/src/wecom/browser/limits.ts', async (real) => ({
  ...(await real<object>()),
  MINUTE_MILLISECONDS: 500,
}))

const KEY = 'Canary-91x'
const GENERATOR = { connection: { connector: 'generator', options: {} } }
const signal = new AbortController().signal

async function newRobot(minute = MINUTE): Promise<WecomStandIn> {
  const robot = await wecomStandIn({ key: KEY, minute })
  onTestFinished(robot.close)
  return robot
}

function lines(texts: readonly string[]): SyncOptions['source'] {
  const options = { columns: [{ name: 'a', type: 'text' }], rows: texts.map((text) => [text]) }
  return { tables: [{ name: 'alarms', options }] }
}

interface Sending extends SyncOptions {
  readonly robotOptions?: Connection['options']
  readonly options?: TableOptions
}

function send(
  robot: WecomStandIn,
  texts: readonly string[],
  { robotOptions, options, ...rest }: Sending = {},
): Promise<SyncResult> {
  const connection = { connector: 'wecom', options: { url: robot.url, ...robotOptions } }
  return runSync(GENERATOR, { connection }, { source: lines(texts), sink: { options }, ...rest })
}

const numbered = (count: number): string[] => Array.from({ length: count }, (_, i) => String(i))
const contents = (robot: WecomStandIn): string[] => robot.messages.map(({ content }) => content)
const hangUp = (response: { destroy(): unknown }): unknown => response.destroy()

test('values of each kind are sent as their exact text', async () => {
  const robot = await newRobot()
  const cases = [
    ['int64', '9223372036854775807'],
    ['decimal(10,2)', '1.50'],
    ['float64', '0.1'],
    ['boolean', 'true'],
    ['date', '2022-08-03'],
    ['time', '01:38:49'],
    ['timestamp', '2022-08-03 01:38:49', '2022-08-03T01:38:49'],
    ['instant', '2022-08-03 01:38:49+00', '2022-08-03T09:38:49+08:00'],
    ['binary', '\\x00ff'],
    ['array<int32>', '[1,2]'],
    ['map<text,int32>', '{"k":1}'],
    ['text', null, 'null'],
  ]
  const columns = cases.map(([type], i) => ({ name: `c${i}`, type }))
  const source = { tables: [{ name: 't', options: { columns, rows: [cases.map(([, value]) => value)] } }] }
  await send(robot, [], { source, settings: { timeZone: 'Asia/Shanghai' }, options: { mentionedList: [] } })
  const content = cases.map(([, value, shown = value], i) => `c${i}: ${shown}`).join('\n')
  expect(robot.messages).toEqual([{ content }])
})

test('3,000 Chinese characters arrive whole, in parts that fit, and members are called once', async () => {
  const robot = await newRobot()
  const text = '磁盘告警'.repeat(750)
  const { report } = await send(robot, [text, '<@boss> @all'], { options: { mentionedMobileList: [13800001111] } })
  expect(report.tables[0]).toMatchObject({ status: 'done', written: 2 })
  expect(robot.codes).toEqual([0, 0, 0, 0, 0, 0])
  expect(contents(robot).slice(0, 5).join('')).toBe(`a: ${text}`)
  expect(robot.mentioned).toEqual(['13800001111', '13800001111'])
})

test.each([45_002, 40_058, 40_008, 44_004, 93_000, 12_345])(
  'errcode %i fails the table, and is not retried',
  async (code) => {
    const robot = await newRobot()
    robot.fault = (posted) => (posted === 1 ? code : undefined)
    const store = new MemoryStore()
    const result = await send(robot, ['1', '2', '3'], { store, robotOptions: { retry: 3 } })
    expect(result.report.tables[0]).toMatchObject({ status: 'failed', written: 1 })
    expect(result.report.tables[0].error?.message.en).toContain(`errcode ${code}`)
    expect(robot.codes).toEqual([0, code])
    expect(JSON.stringify([result, [...store.entries.values()]])).not.toContain(KEY)
    robot.fault = () => undefined
    await send(robot, ['1', '2', '3'], { store })
    expect(contents(robot)).toEqual(['a: 1', 'a: 2', 'a: 3'])
  },
)

test.each<[string, (response: ServerResponse) => unknown, string]>([
  ['a page', (response) => response.end(`<html>${KEY}</html>`), 'does not answer as WeCom does'],
  ['JSON with no code', (response) => response.end('{"ok":true}'), 'does not answer as WeCom does'],
  ['a redirect', (response) => response.writeHead(302, { location: '/elsewhere' }).end('{"errcode":0}'), 'HTTP 302'],
  ['a server error', (response) => response.writeHead(502).end(), 'HTTP 502'],
  ['too much', (response) => response.end(' '.repeat(2 << 20)), 'larger than'],
  ['silence', () => {}, 'no answer'],
  ['a hang-up', hangUp, '127.0.0.1'],
])('%s for an answer counts no row, and by default nothing is tried again', async (name, fault, reason) => {
  const robot = await newRobot()
  robot.fault = () => fault
  const result = await send(robot, ['1'], { robotOptions: name === 'silence' ? { readTimeoutMs: 100 } : {} })
  expect(result.report.tables[0]).toMatchObject({ status: 'failed', written: 0 })
  expect(result.report.tables[0].error?.message.en).toContain(reason)
  expect(robot.times).toHaveLength(1)
  expect(JSON.stringify(result)).not.toContain(KEY)
})

test('retry counts the tries after the first, and its waits grow as Fibonacci’s numbers up to the longest', async () => {
  const robot = await newRobot()
  robot.fault = () => (robot.times.length <= 5 ? hangUp : undefined)
  const robotOptions = { retry: 5, retryBackoffMultiplierMs: 20, retryBackoffMaxMs: 70 }
  expect((await send(robot, ['1'], { robotOptions })).report.status).toBe('succeeded')
  for (const [i, least] of [20, 20, 40, 60, 70].entries())
    expect(robot.times[i + 1] - robot.times[i]).toBeGreaterThan(least - 2)

  // Without the cap this would wait for hours.
  robot.fault = () => hangUp
  const capped = { retry: 2, retryBackoffMultiplierMs: 3_600_000, retryBackoffMaxMs: 1 }
  expect((await send(robot, ['1'], { robotOptions: capped })).report.status).toBe('failed')
  expect(robot.times).toHaveLength(6 + 3)
})

test('a robot that is busy or over its limit is waited for, but not for ever', async () => {
  const robot = await newRobot()
  const answers = [-1, 45_033, 45_009]
  robot.fault = () => answers.shift()
  const robotOptions = { retryBackoffMultiplierMs: 1 }
  expect((await send(robot, ['1'], { robotOptions })).report.tables[0].written).toBe(1)
  expect(robot.codes).toEqual([-1, 45_033, 45_009, 0])
  expect(robot.times[3] - robot.times[2]).toBeGreaterThan(MINUTE)
  robot.fault = () => -1
  expect((await send(robot, ['1'], { robotOptions })).report.tables[0]).toMatchObject({ status: 'failed', written: 0 })
  expect(robot.codes).toHaveLength(4 + 6)
})

test('jobs that share a robot keep to its rate between them', async () => {
  const robot = await newRobot()
  const store = new MemoryStore()
  const runs = await Promise.all(['a', 'b', 'c'].map((jobKey) => send(robot, numbered(15), { store, jobKey })))
  expect(runs.map(({ report }) => report.tables[0].written)).toEqual([15, 15, 15])
  expect(robot.codes).toEqual(Array(45).fill(0))
})

test('messagesPerMinute lowers the rate', async () => {
  const robot = await newRobot()
  const store = new MemoryStore()
  await send(robot, numbered(3), { store, robotOptions: { messagesPerMinute: 2 } })
  expect(robot.times[2] - robot.times[0]).toBeGreaterThan(MINUTE)
})

test.each([1, 4])('multiTableSinkReplica %i has that many messages of a table on their way', async (writers) => {
  const robot = await newRobot()
  let [atOnce, most] = [0, 0]
  robot.fault = async () => {
    most = Math.max(most, ++atOnce)
    await vi.waitUntil(() => most >= writers, { interval: 2 })
    await sleep(5)
    return void atOnce--
  }
  await send(robot, numbered(8), { options: { multiTableSinkReplica: writers } })
  expect(most).toBe(writers)
  expect(contents(robot).sort()).toEqual(numbered(8).map((text) => `a: ${text}`))
})

test('a digest counts its rows, not its messages', async () => {
  const robot = await newRobot()
  const options = { title: '{{count}} alarms', template: '- {{a}}', rowsPerMessage: 2 }
  expect((await send(robot, ['x', 'y', 'z'], { options })).report.tables[0].written).toBe(3)
  expect(contents(robot)).toEqual(['2 alarms\n- x\n- y', '1 alarms\n- z'])
})

test('a template that names no field is found by a dry run, and stops a run before it sends', async () => {
  const robot = await newRobot()
  const options = { template: '{{b}}' }
  const document = databaseSyncJob({
    source: { connection: 'from', ...lines(['1']) },
    sink: { connection: 'to', options },
  })
  const connections = { from: GENERATOR.connection, to: robot.connection }
  const [{ problems }] = await dryRun({ document, connections }, signal, new MemoryStore())
  expect(problems[0].message.en).toContain('{{b}}')
  expect((await send(robot, ['1'], { options })).report.tables[0].error).toEqual(problems[0])
  expect(robot.times).toEqual([])
})

test('a connection test checks the key, and the group sees nothing', async () => {
  const robot = await newRobot()
  const probe = (url: string) =>
    inspect('test', { connection: { connector: 'wecom', options: { url } } }, signal, new MemoryStore())
  expect(await probe(robot.url)).toMatchObject({ server: expect.stringContaining('WeCom'), encrypted: false })
  await expect(probe(`${robot.url}-wrong`)).rejects.toMatchObject({ problem: { code: 'login' } })
  await expect(probe(robot.url.replace(/\?.*/, ''))).rejects.toMatchObject({ problem: { code: 'invalid' } })
  expect(robot.messages).toEqual([])
})

test('a test message is the first that its sample makes, and takes a turn like any other', async () => {
  const robot = await newRobot()
  const store = new MemoryStore()
  const columns = [{ name: 'n', type: { kind: 'int', bits: 32 } }] as const
  const sample = { table: 't', columns, rows: [['1'], ['2…'], ['3']], options: { rowsPerMessage: 2 }, timeZone: 'UTC' }
  const sendSample = () => inspect('sendSample', { connection: robot.connection, sample }, signal, store)
  expect(await sendSample()).toEqual({ rows: 2 })
  const [{ key, revision }] = await store.list('rate/')
  await store.put(key, JSON.stringify(Array(20).fill(Date.now() + 60_000)), revision)
  await expect(sendSample()).rejects.toMatchObject({ problem: { code: 'busy' } })
  expect(contents(robot)).toEqual(['n: 1\nn: 2…'])
})

test('only new files are sent, each once, through a failure', async () => {
  const robot = await newRobot()
  const path = mkdtempSync(join(tmpdir(), 'penstock-wecom-'))
  onTestFinished(() => rmSync(path, { recursive: true }))
  const source = { tables: [{ name: 'alarms', options: { path: '*.csv' } }], onlyNewFiles: true }
  const store = new MemoryStore()
  const run = () => runSync({ connection: { connector: 'file', options: { path } } }, robot, { source, store })
  writeFileSync(join(path, '1.csv'), 'name,n\nw,1\nx,2\n')
  robot.fault = (posted) => (posted === 1 ? 40_058 : undefined)
  expect((await run()).report.tables[0]).toMatchObject({ status: 'failed', written: 1 })
  robot.fault = () => undefined
  writeFileSync(join(path, '2.csv'), 'name,n\ny,3\n')
  expect((await run()).report.tables[0]).toMatchObject({ status: 'done', written: 2 })
  expect((await run()).report.tables[0]).toMatchObject({ status: 'done', written: 0 })
  writeFileSync(join(path, '3.csv'), 'name,n\nw,1\n')
  await run()
  expect(contents(robot).map((text) => text.at(-1))).toEqual(['1', '2', '3', '1'])
})

for (const server of ['postgres', 'mariadb'] as const) {
  describeWith([server], `an alert on a query in ${server}`, () => {
    test('starts from now, then sends ties, late commits and changed rows once each', async () => {
      const [robot, database] = [await newRobot(), await scratchDatabase(server)]
      onTestFinished(database.drop)
      await database.sql(`create table alarms (name varchar(20), level int, at timestamp(6) null);
        insert into alarms values ('old', 3, '2024-01-01 09:00:00'), ('latest', 3, '2024-01-01 10:00:00')`)
      const query = 'select name, at from alarms where level > 1'
      const job: SyncOptions = {
        store: new MemoryStore(),
        source: { tables: [{ name: 'alerts', query, cursor: 'at' }] },
        sink: { firstRun: 'from-now', options: { template: '{{name}}' } },
      }
      const written = async () => (await runSync(database, robot, job)).report.tables[0]
      expect(await written()).toMatchObject({ status: 'done', written: 0 })
      await database.sql(`insert into alarms values ('tie', 2, '2024-01-01 10:00:00'), ('late', 2, '2024-01-01 09:55:00'),
        ('quiet', 1, '2024-01-01 10:01:00'), ('future', 2, '2037-01-01 00:00:00');
        update alarms set at = '2024-01-01 10:02:00' where name = 'old'`)
      expect(await written()).toMatchObject({ status: 'done', written: 4 })
      await database.sql("insert into alarms values ('next', 2, '2024-01-01 10:03:00')")
      expect(await written()).toMatchObject({ status: 'done', written: 1 })
      expect(await written()).toMatchObject({ status: 'done', written: 0 })
      expect(contents(robot).sort()).toEqual(['future', 'late', 'next', 'old', 'tie'])
    })
  })
}
