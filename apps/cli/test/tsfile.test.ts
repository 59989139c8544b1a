// The command lines of Apache's manual for its TsFile tools, and what they write.
import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { ensureSeriesClients, runPython } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, Workplace } from './support/tsfile-tools.ts'

const PLANT = `Region,FactoryNumber,DeviceNumber,Model,MaintenanceCycle,Time,Temperature,Emission
hebei,1001,1,10,1,1,80.0,1000.0
hebei,1001,1,10,1,4,80.0,1000.0
hebei,1002,7,5,2,1,90.0,1200.0
`

const SCHEMA = `table_name=root.db1
time_precision=ms
has_header=true
separator=,
null_format=\\N

tag_columns
Group DEFAULT Datang
Region
FactoryNumber
DeviceNumber

time_column=Time

source_columns
Region TEXT,
FactoryNumber TEXT,
DeviceNumber TEXT,
SKIP,
SKIP,
Time INT64,
Temperature FLOAT,
Emission DOUBLE,
`

const SENSOR = 'time,temperature,humidity,status\n1000,25.5,60.0,true\n2000,26.1,55.3,false\n3000,27.0,58.1,true\n'

const rowsOf = (...rows: string[]) => rows.map((row) => row.split('|').map((cell) => (cell === '∅' ? null : cell)))
const fields = (...columns: string[]) => columns.map((column) => `${column} FIELD`)

const sensor = {
  table: 'sensor',
  columns: fields('temperature DOUBLE', 'humidity DOUBLE', 'status BOOLEAN'),
  rows: rowsOf('1000|25.5|60.0|true', '2000|26.1|55.3|false', '3000|27.0|58.1|true'),
}

/** The script has `save(table, name)`, which writes each format to its folder under data. */
async function withPyarrow({ folder }: Workplace, script: string): Promise<void> {
  const start = `
import os, datetime, decimal, pyarrow as pa, pyarrow.csv, pyarrow.feather, pyarrow.parquet
os.chdir(${JSON.stringify(folder)})
def save(table, name, ending='arrow'):
    for kind in ('parquet', 'arrow'): os.makedirs(f'data/{kind}', exist_ok=True)
    pyarrow.parquet.write_table(table, f'data/parquet/{name}.parquet')
    pyarrow.feather.write_feather(table, f'data/arrow/{name}.{ending}')`
  await runPython(`${start}\n${script}`, { python: ensureSeriesClients })
}

/** Each run has ./output to itself, which is then kept under another name. */
async function runEach(place: Workplace, commands: Record<string, string>) {
  for (const [name, command] of Object.entries(commands)) {
    await place.ok(command)
    renameSync(join(place.folder, 'output'), join(place.folder, name))
  }
  expect(place.list('failed')).toEqual([])
  return place.tables(...Object.keys(commands))
}

describeWith(['series-clients'], 'the TsFile tools', () => {
  test('convert each format by a schema file: CSV by place, the others by name', async () => {
    const place = new Workplace({ 'data/csv/plant.csv': PLANT, 'schema/import.schema': SCHEMA })
    await withPyarrow(
      place,
      `t = pyarrow.csv.read_csv('data/csv/plant.csv')\nsave(t.select(t.column_names[::-1]), 'plant')`,
    )
    const flags = '--target ./output --fail_dir ./failed --schema ./schema/import.schema'
    const plant = {
      table: 'root.db1',
      columns: [
        ...['group', 'region', 'factorynumber', 'devicenumber'].map((name) => `${name} STRING TAG`),
        ...fields('temperature FLOAT', 'emission DOUBLE'),
      ],
      rows: rowsOf(
        '1|Datang|hebei|1001|1|80.0|1000.0',
        '4|Datang|hebei|1001|1|80.0|1000.0',
        '1|Datang|hebei|1002|7|90.0|1200.0',
      ),
    }
    expect(
      await runEach(place, {
        csv: `csv2tsfile --source ./data/csv ${flags}`,
        parquet: `parquet2tsfile --source ./data/parquet ${flags}`,
        arrow: `arrow2tsfile --source ./data/arrow ${flags}`,
      }),
    ).toEqual({ 'csv/plant.tsfile': plant, 'parquet/plant.tsfile': plant, 'arrow/plant.tsfile': plant })
  })

  test('convert each format in auto mode', async () => {
    const place = new Workplace({ 'data/csv/sensor.csv': SENSOR })
    await withPyarrow(
      place,
      `t = pyarrow.csv.read_csv('data/csv/sensor.csv')\nsave(t, 'sensor')\nsave(t, 'b', 'ipc')\nsave(t, 'c', 'feather')`,
    )
    const tables = await runEach(place, {
      csv: 'csv2tsfile --source ./data/csv --target ./output --fail_dir ./failed',
      parquet: 'parquet2tsfile --source ./data/parquet --target ./output --fail_dir ./failed',
      arrow: 'arrow2tsfile --source ./data/arrow --target ./output --fail_dir ./failed',
    })
    const names = [
      'csv/sensor',
      ...['parquet', 'arrow'].flatMap((kind) => ['sensor', 'b', 'c'].map((n) => `${kind}/${n}`)),
    ]
    expect(tables).toEqual(
      Object.fromEntries(names.map((name) => [`${name}.tsfile`, { ...sensor, table: name.split('/')[1] }])),
    )

    place.put('data/csv/sensor.csv', SENSOR.replaceAll(',', '\t'))
    place.put('export.log', SENSOR.replaceAll(',', ';'))
    expect(
      await runEach(place, {
        tabs: 'csv2tsfile --source ./data/csv --target ./output --table_name my_table --separator tab --time_precision us',
        short: 'penstock tsfile -s export.log -t output --format csv --separator ; -b 1G -tn 1',
      }),
    ).toEqual({
      'tabs/sensor.tsfile': { ...sensor, table: 'my_table' },
      'short/export.tsfile': { ...sensor, table: 'export' },
    })
  })

  test('take times as numbers, text and timestamps, in each precision', async () => {
    const fractions = { s: '', ms: '123', us: '123456', ns: '123456789' }
    const place = new Workplace({})
    await withPyarrow(
      place,
      `for unit, fraction in ${JSON.stringify(fractions)}.items():
    at = pa.array([int('1706668200' + fraction + '0' * (9 - len(fraction)))], pa.timestamp('ns', 'UTC'))
    os.makedirs(unit)
    pyarrow.parquet.write_table(pa.table({'time': at, 'v': [1]}), f'{unit}/native.parquet')`,
    )
    const expected: Record<string, unknown> = {}
    for (const [unit, fraction] of Object.entries(fractions)) {
      const [ticks, part] = [`1706668200${fraction}`, fraction && `.${fraction}`]
      const times = { number: ticks, zoned: `2024-01-31T03:30:00${part}+01:00`, local: `2024/1/31 10:30:00${part}` }
      for (const [name, time] of Object.entries(times)) place.put(`${unit}/${name}.csv`, `TIME,v\n${time},1\n`)
      for (const table of [...Object.keys(times), 'native'])
        expected[`out/${unit}/${table}.tsfile`] = { table, columns: fields('v INT64'), rows: [[ticks, '1']] }
      const command = `penstock tsfile -s ${unit} -t out/${unit} --time_precision ${unit}`
      const { stderr } = await (unit === 's'
        ? place.ok(command, { TZ: 'Asia/Shanghai' })
        : place.ok(`${command} --time_zone Asia/Shanghai`))
      expect(stderr.match(/taken to be in Asia\/Shanghai/g)?.length).toBe(unit === 's' ? 1 : undefined)
    }
    expect(await place.tables('out')).toEqual(expected)
    const { code, stderr } = await place.run('penstock tsfile -s ns -t coarse')
    expect([code, place.list('coarse')]).toEqual([1, []])
    expect(stderr).toMatch(/native.parquet, row 1, column time: .* is finer than the time precision/)
    expect(stderr).toMatch(/number.csv, line 2, column TIME: .* is out of range for the time precision/)
  })

  test('widen a type for a value after the sample, and change no value', async () => {
    const columns = {
      whole: ['INT64', '7', '-9223372036854775808'],
      grows: ['DOUBLE', '7', '1.5'],
      flag: ['STRING', 'TRUE', '1'],
      word: ['STRING', '1.50', 'n/a'],
      code: ['STRING', '7', '007'],
      id: ['STRING', '7', '12345678901234567890'],
      exact: ['STRING', '9007199254740993', '0.5'],
      late: ['BOOLEAN', '\\N', 'false'],
      printed: ['DOUBLE', '', '1.000000000000000056e-01'],
      day: ['STRING', '2024-01-31', '2024-02-01'],
      never: ['STRING', '', '\\N'],
    }
    const row = (time: number, at: number) => [time, ...Object.values(columns).map((column) => column[at])].join()
    // Beyond the first batch too, so that rows have been written by then.
    const count = 17_000
    const place = new Workplace({
      'in/t.csv': `time,${Object.keys(columns).join()}\n${lines(count, (n) => row(n, 1))}${row(count, 2)}`,
    })
    await place.ok('csv2tsfile -s in -t out')
    const { columns: found, rows } = (await place.tables('out'))['out/t.tsfile']!
    expect(found).toEqual(fields(...Object.entries(columns).map(([name, [type]]) => `${name} ${type}`)))
    expect(rows).toHaveLength(count + 1)
    expect([rows[0], rows.at(-1)]).toEqual(
      rowsOf(
        '0|7|7.0|TRUE|1.50|7|7|9007199254740993|∅|∅|2024-01-31|∅',
        `${count}|-9223372036854775808|1.5|1|n/a|007|12345678901234567890|0.5|false|0.1|2024-02-01|∅`,
      ),
    )
  })

  test('write every type, from GBK text with no header and from native types', async () => {
    const types = ['BOOLEAN', 'INT32', 'INT64', 'FLOAT', 'DOUBLE', 'TEXT', 'STRING', 'BLOB', 'DATE', 'TIMESTAMP']
    const named = types.map((type) => `${type.toLowerCase()} ${type}`)
    const settings = 'table_name=All\nhas_header=false\nseparator=;\nnull_format=NULL\ntime_column=at'
    const place = new Workplace({
      'all.schema': `${settings}\nid_columns\nsite\ncsv_columns\nsite INT32\nunused SKIP\nat TEXT\n${named.join('\n')}`,
    })
    place.put(
      'all.csv',
      Buffer.from(
        `007;x;1970-01-01 00:00:02;true;007;-1;0,1;2,5;"a;""b";\xce\xc2;\\x00ff;2024-02-29;-5\r\nNULL;x;1970-01-01 00:00:01;false;${'NULL;;'.repeat(4)}NULL\r\n`,
        'latin1',
      ),
    )
    await withPyarrow(
      place,
      `save(pa.table({'time': pa.array([1], 'int32'), 'i': pa.array([2], 'int16'), 'f': pa.array([0.5], 'float32'), 'b': [b'\\0'],
  'd': [datetime.date(2024, 2, 29)], 'at': [datetime.datetime(1970, 1, 1, 0, 0, 3)], 'n': [decimal.Decimal('1.25')],
  'u': pa.array([2 ** 64 - 1], 'uint64'), 'list': [[1, 2]]}), 'native')`,
    )
    await place.ok('penstock tsfile -s all.csv -t out --schema all.schema --encoding GBK')
    await place.ok('penstock tsfile -s data -t out')
    const native = {
      table: 'native',
      columns: fields('i INT32', 'f FLOAT', 'b BLOB', 'd DATE', 'at TIMESTAMP', 'n DOUBLE', 'u STRING', 'list STRING'),
      rows: rowsOf('1|2|0.5|\\x00|2024-02-29|3000|1.25|18446744073709551615|[1,2]'),
    }
    expect(await place.tables('out')).toEqual({
      'out/all.tsfile': {
        table: 'all',
        columns: ['site STRING TAG', ...fields(...named)],
        rows: rowsOf(
          `1000|∅|false${'|∅'.repeat(9)}`,
          `2000|007|true|7|-1|${Math.fround(0.1)}|2.5|a;"b|温|\\x00ff|2024-02-29|-5`,
        ),
      },
      'out/arrow_native.arrow.tsfile': native,
      'out/parquet_native.parquet.tsfile': native,
    })
  })

  test('cut a CSV file into blocks, sort each, and report merged rows', async () => {
    // Each row has 16 bytes, and a line break within quotes.
    const row = (n: number) => `${1_999 - n},"a\nb-${1_000 + n}"`
    const place = new Workplace({
      'in/big.csv': `time,v\n${lines(150, row)}`,
      'in/small.csv': 'time;a;b\n1;1;1,5\n1;2;\n',
    })
    const { tables: reports } = JSON.parse((await place.ok('csv2tsfile -s in -t out --block_size 1K --json')).stdout)
    expect(reports).toMatchObject([
      { name: 'big', read: 150, written: 150, rejected: 0, outputs: [1, 2, 3].map((n) => `out/big_${n}.tsfile`) },
      {
        name: 'small',
        read: 2,
        written: 1,
        merged: 1,
        notices: expect.arrayContaining([expect.stringContaining('earlier row: 1.')]),
      },
    ])
    const all = Array.from({ length: 150 }, (_, n) => [`${1_999 - n}`, `a\nb-${1_000 + n}`])
    expect(Object.values(await place.tables('out')).map(({ rows }) => rows)).toEqual([
      ...[0, 64, 128].map((start) => all.slice(start, start + 64).reverse()),
      [['1', '2', '1.5']],
    ])
  })
})
