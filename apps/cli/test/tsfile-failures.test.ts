// What the TsFile tools do with bad files, bad flags, names that clash, and signals.
import { availableParallelism } from 'node:os'
import { expect, test } from 'vitest'
import { tsFile } from '../../../packages/formats/src/tsfile/index.ts'
import { readTable } from '../../../packages/formats/test/support/files.ts'
import { threadCount } from '../src/tsfile/threads.ts'
import { expectExit } from './support/penstock.ts'
import { lines, Workplace } from './support/tsfile-tools.ts'

const holding = (value: number | string) => `time,v\n1,${value}\n`
const SCHEMA = 'table_name=t\ntime_column=time\nsource_columns\ntime INT64\nv INT32\n'

async function valuesIn(place: Workplace, folder: string) {
  const valueOf = async (name: string) => [
    name,
    (await readTable(tsFile, place.bytes(`${folder}/${name}`))).texts[1]!.join(),
  ]
  return Object.fromEntries(await Promise.all(place.list(folder).map(valueOf)))
}

async function expectFailures(flags: string, bad: Record<string, [content: string | Uint8Array, reason: string]>) {
  const place = new Workplace({ 'in/good.csv': holding(1), 't.schema': SCHEMA })
  for (const [name, [content]] of Object.entries(bad)) place.put(`in/${name}`, content)
  const outcome = await place.run(`penstock tsfile -s in -t out --json ${flags}`)
  expectExit(outcome, 1, /Converted 1 of/)
  expect(JSON.parse(outcome.stdout).status).toBe('failed')
  expect(await valuesIn(place, 'out')).toEqual({ 'good.tsfile': '1' })
  expect(place.list('failed')).toEqual(
    Object.keys(bad)
      .flatMap((name) => [name, `${name}.error.txt`])
      .sort(),
  )
  for (const [name, [content, reason]] of Object.entries(bad)) {
    for (const folder of ['in', 'failed'])
      expect(place.bytes(`${folder}/${name}`).equals(Buffer.from(content))).toBe(true)
    expect.soft(String(place.bytes(`failed/${name}.error.txt`))).toContain(reason)
  }
}

test('a file that fails is copied aside with its line and reason, and the others go on', async () => {
  await expectFailures('-b 1K', {
    'case.csv': ['Time,v\n1,1\n', 'no column is called time or TIME. Its header has: Time, v.'],
    'deep/late.csv': [
      `time,v\n${lines(999, (n) => `${n},1`)}soon,1\n`,
      'line 1,001, column time: "soon" is not a time',
    ],
    'null.csv': ['time,v\n1,"a\nb"\n\n\\N,1\n', 'line 5, column time: the time is missing'],
    'part.csv': ['time,v\n1.5,1\n', 'line 2, column time: "1.5" is finer than the time precision'],
    'order.csv': ['time,v\n01/02/2024 10:00,1\n', 'Give --date_order'],
    'ragged.csv': ['time,v\n1,1\n2,2,2\n', 'line 3: it has 3 fields, and the header has 2'],
    'quote.csv': ['time,v\n1,"a\n2,b\n', 'line 2 opens a quote'],
    'stray.csv': ['time,v\n1,"a"b\n', 'line 2: "\\"a\\"b" goes on after its closing quote. Double'],
    'gbk.csv': [
      Buffer.from(holding('\xce\xc2'), 'latin1'),
      'line 2 is not UTF-8 text. Give its encoding with --encoding',
    ],
    'twice.csv': ['time,v,V\n1,1,1\n', 'in/twice.csv: Two columns would both be "v"'],
    'empty.csv': ['', 'it is empty'],
    'cut.parquet': ['PAR1 and no more', 'in/cut.parquet: '],
    'cut.arrow': ['ARROW1\0\0', 'in/cut.arrow: '],
  })
})

test('a file that does not fit its schema file fails', async () => {
  await expectFailures('--schema t.schema', {
    'big.csv': [holding(2 ** 31), 'line 2, column v: "2147483648" is out of range for INT32'],
    'part.csv': [holding(1.5), 'line 2, column v: "1.5" would be rounded'],
    'null.csv': [holding('\\N'), 'line 2, column v: "\\\\N" is not a valid value for INT32'],
    'bare.csv': ['1,1\n2,2\n', 'line 1: it has a time where the header should have a name'],
    'wide.csv': ['time,v,w\n1,1,1\n', 'line 2: it has 3 fields, and the schema file has 2'],
  })
})

test('bad usage exits with 2, and writes nothing', async () => {
  const place = new Workplace({ 'in/a.csv': holding(1), 'a.log': '', 'bad.schema': SCHEMA.replace('INT32', 'INT') })
  const cases = {
    'csv2tsfile -s in': /--target/,
    'csv2tsfile -s nowhere -t out': /no file or folder nowhere/,
    'parquet2tsfile -s in -t out': /holds no parquet file. It has: a.csv/,
    'penstock tsfile -s a.log -t out': /Give --format/,
    'csv2tsfile -s in -t a.log': /a.log/,
    'csv2tsfile -s in -t out -tn 0': /whole number/,
    'csv2tsfile -s in -t out -b big': /such as 64K/,
    'csv2tsfile -s in -t out --time_precision h': /ms, us, ns, s/,
    'csv2tsfile -s in -t out --encoding morse': /no encoding called/,
    'csv2tsfile -s in -t out --time_zone Mars': /zone name/,
    'csv2tsfile -s in -t out --schema none': /schema file none cannot be read/,
    'csv2tsfile -s in -t out --schema bad.schema': /bad.schema, line 5/,
  }
  for (const [line, reason] of Object.entries(cases)) expectExit(await place.run(line), 2, reason)
  expect(place.list('.')).toEqual(['a.log', 'bad.schema', 'in/a.csv'])
})

test('no output takes the place of another, or of an earlier run’s', async () => {
  const place = new Workplace({
    'in/a/day.csv': holding(1),
    'in/b/Day.csv': holding(2),
    'in/log.csv': 'time,v\n1,3\n2,4\n',
    'in/log_1.csv': holding(5),
    'in/README.txt': 'Readings.',
  })
  expect((await place.ok('csv2tsfile -s in -t out -b 4')).stderr).toContain('Left out, by their endings: README.txt.')
  const first = {
    'a_day.csv.tsfile': '1',
    'b_Day.csv.tsfile': '2',
    'log.csv_1.tsfile': '3',
    'log.csv_2.tsfile': '4',
    'log_1.tsfile': '5',
  }
  expect(await valuesIn(place, 'out')).toEqual(first)

  place.put('in/log_1.csv', holding(6))
  place.put('out/log_1.tsfile.resource', place.bytes('out/log_1.tsfile'))
  const { stderr } = await place.ok('csv2tsfile -s in -t out')
  expect(stderr).toContain('out/log_1.tsfile had other contents, which are now in out/log_1.tsfile.1.bak.')
  expect(stderr).toContain('may repeat these rows: log.csv_1.tsfile, log.csv_2.tsfile.')
  expect(await valuesIn(place, 'out')).toEqual({
    ...first,
    'log.tsfile': '3,4',
    'log_1.tsfile': '6',
    'log_1.tsfile.1.bak': '5',
    'log_1.tsfile.resource.1.bak': '5',
  })
})

test('threads start only for files that can keep them busy', () => {
  const [small, large] = [1 << 20, 100 << 20]
  expect(threadCount([large], 8, 8)).toBe(1)
  expect(threadCount([large, small, small], 8, 8)).toBe(1)
  expect(threadCount([large, large, large], 8, 8)).toBe(3)
  expect(threadCount([large, large, large], 2, 8)).toBe(2)
  expect(threadCount([large, large, large], 8, 2)).toBe(2)
})

test('a stopped or killed run leaves no TsFile, and threads write what one thread does', async () => {
  const text = `time,v\n${lines(170_000, (n) => `${(n * 7_919) % 170_000},${`${n}`.padStart(100, 'x')}`)}`
  const place = new Workplace({ 'in/a.csv': `${text}late,1\n`, 'in/b.csv': text, 'in/c.csv': text })
  const interrupt = async (signal: NodeJS.Signals) => {
    const { child, outcome } = place.start('csv2tsfile -s in -t out -b 1M --fail_dir aside')
    await expect.poll(() => place.list('out').length, { interval: 5 }).toBeGreaterThan(0)
    child.kill(signal)
    return outcome
  }
  expectExit(await interrupt('SIGINT'), 1, /Stopped. Converted 0 of 3/)
  expect([...place.list('out'), ...place.list('aside')]).toEqual([])
  await interrupt('SIGKILL')
  expect(place.list('out').filter((name) => !/^\..*\.part$/.test(name))).toEqual([])

  for (const [target, most] of [
    ['out', 8],
    ['alone', 1],
  ] as const) {
    const report = JSON.parse((await place.run(`csv2tsfile -s in -t ${target} -tn ${most} --json`)).stdout)
    expect(report).toMatchObject({
      threads: Math.min(most, 3, availableParallelism()),
      tables: [{ status: 'failed', copy: 'failed/a.csv' }, { written: 170_000 }, { written: 170_000 }],
    })
    expect(place.list(target)).toEqual(['b.tsfile', 'c.tsfile'])
  }
  for (const name of ['b', 'c'])
    expect(place.bytes(`out/${name}.tsfile`).equals(place.bytes(`alone/${name}.tsfile`))).toBe(true)
})
