import { scratchHive, type ScratchHive } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { failure, lines, scratch, synced } from '../support/databases.ts'
import { runSync } from '../support/run.ts'
import { FORMATS, hiveOn, opened, readLines, selected, STORED_AS } from './support.ts'

/** A column's type, then for each of two rows its value in HiveQL and as canonical text. A third row is all NULL. */
const HIVE_TYPES: readonly (readonly [type: string, ...values: (readonly [sql: string, text: string])[]])[] = [
  ['boolean', ['true', 'true'], ['false', 'false']],
  ['tinyint', ['-128', '-128'], ['127', '127']],
  ['smallint', ['-32768', '-32768'], ['32767', '32767']],
  ['int', ['-2147483648', '-2147483648'], ['2147483647', '2147483647']],
  [
    'bigint',
    ["cast('-9223372036854775808' as bigint)", '-9223372036854775808'],
    ['9007199254740993', '9007199254740993'],
  ],
  ['float', ['cast(0.1 as float)', '0.1'], ["cast('-Infinity' as float)", '-Infinity']],
  ['double', ['1.7976931348623157E308D', '1.7976931348623157e+308'], ["cast('NaN' as double)", 'NaN']],
  [
    'decimal(38,18)',
    ['12345678901234567890.000000000000000001BD', '12345678901234567890.000000000000000001'],
    ['-0.0000001BD', '-0.000000100000000000'],
  ],
  ['decimal(5,2)', ['-999.99BD', '-999.99'], ['1.5BD', '1.50']],
  ['string', [String.raw`'a\nb\r\001\\N "西安" 😀'`, 'a\nb\r\x01\\N "西安" 😀'], ["''", '']],
  ['varchar(4)', ["'é中 '", 'é中 '], ["'NULL'", 'NULL']],
  ['char(5)', ["'中 a'", '中 a'], ["''", '']],
  ['binary', ["unhex('00ff0a015c')", '\\x00ff0a015c'], ["unhex('')", '\\x']],
  ['date', ["date '0001-01-01'", '0001-01-01'], ["date '9999-12-31'", '9999-12-31']],
  [
    'timestamp',
    ["timestamp '2023-08-15 06:07:08.123456789'", '2023-08-15 06:07:08.123456789'],
    ["timestamp '1931-01-01 00:30:00.5'", '1931-01-01 00:30:00.5'],
  ],
  [
    'array<bigint>',
    ['array(9007199254740993L, cast(null as bigint))', '[9007199254740993,null]'],
    ['array(0L)', '[0]'],
  ],
  [
    'map<int,array<string>>',
    [String.raw`map(7, array('a,b:"c"', '\002\n'))`, String.raw`{"7":["a,b:\"c\"","\u0002\n"]}`],
    ['map(-1, array("null", "x"))', '{"-1":["null","x"]}'],
  ],
  [
    'struct<at:timestamp,n:decimal(20,1),f:double,c:char(3)>',
    [
      "named_struct('at', timestamp '2024-05-05 01:02:03.004', 'n', cast('9007199254740993.5' as decimal(20,1)), 'f', 1e21D, 'c', cast('a' as char(3)))",
      '{"at":"2024-05-05 01:02:03.004","n":9007199254740993.5,"f":1e+21,"c":"a"}',
    ],
    [
      "named_struct('at', cast(null as timestamp), 'n', cast(2 as decimal(20,1)), 'f', 0.5D, 'c', cast('abc' as char(3)))",
      '{"at":null,"n":2.0,"f":0.5,"c":"abc"}',
    ],
  ],
]

const columns = HIVE_TYPES.map(([type], i) => `c${i} ${type}`).join(', ')
const EXPECTED = [0, 1, 2].map((row) => [row, ...HIVE_TYPES.map(([, ...values]) => values[row]?.[1] ?? '∅')].join('|'))

describeWith(['hive'], 'tables that Hive wrote', () => {
  let hive: ScratchHive
  beforeAll(async () => {
    hive = await scratchHive()
    const values = HIVE_TYPES.map(
      ([, [first], [second]], i) => `case id when 0 then ${first} when 1 then ${second} end as c${i}`,
    )
    await hive.sql(
      `create table t_orc (id int, ${columns}) stored as orc`,
      `create table t_parquet (id int, ${columns}) stored as parquet`,
      `create table t_text (id int, ${columns}) row format delimited fields terminated by '|' escaped by '\\\\'
        tblproperties ('serialization.escape.crlf' = 'true')`,
      'set hive.stats.autogather = false',
      'set hive.stats.column.autogather = false',
      `from (select id, ${values.join(', ')} from (select explode(array(0, 1, 2)) as id) ids) given
        ${FORMATS.map((format) => `insert into t_${format} select *`).join(' ')}`,
    )
  })
  afterAll(() => hive.drop())

  test.each(FORMATS)('%s files are read exactly', async (format) => {
    const endpoint = await opened(hive)
    expect(await readLines(endpoint, `t_${format}`)).toEqual(EXPECTED)
    expect(endpoint.notices).toEqual([])
  })

  test('HiveServer2 gives the same values, for a filter and for a query', async () => {
    const endpoint = await opened(hive)
    expect(await readLines(endpoint, 't_orc', { filter: 'id >= 0' })).toEqual(EXPECTED)
    const [[table], query] = await Promise.all([
      endpoint.catalog.describeTables(['t_orc']),
      endpoint.catalog.describeQuery('my.query', 'select * from t_orc -- all of it\n;'),
    ])
    const types = ({ columns: own }: typeof query): unknown => own.map(({ name, type }) => [name, type])
    expect(types(query)).toEqual(types(table))
  })

  test.each(FORMATS)('every type is copied into %s, and Hive shows it as it shows the original', async (format) => {
    const to = await hiveOn('local')
    await synced(hive, to, { source: { tables: [{ name: 't_orc' }] }, sink: { options: { format } } })
    expect(await selected(to, 'describe t_orc')).toEqual(await selected(hive, 'describe t_orc'))
    expect(await selected(to, 'select * from t_orc')).toEqual(await selected(hive, 'select * from t_orc'))
  })

  test('instants, intervals and unions come through HiveServer2, which cannot give nested bytes', async () => {
    await hive.sql(`create view odd as select cast('1991-09-14 16:30:00.5 UTC' as timestamp with local time zone) as first_time,
      cast('1991-09-14 17:30:00.5 UTC' as timestamp with local time zone) as second_time, interval '1-2' year to month as span,
      create_union(1, 5, 'a') as either, array(unhex('ff')) as bytes`)
    const endpoint = await opened(hive)
    // In Shanghai that night, the clocks showed 01:30 twice.
    expect(await readLines(endpoint, 'odd', { columns: ['first_time', 'second_time', 'span', 'either'] })).toEqual([
      '1991-09-14 16:30:00.5+00|1991-09-14 17:30:00.5+00|1-2|{1:"a"}',
    ])
    await expect(readLines(endpoint, 'odd')).rejects.toThrow('garbles the bytes within "bytes"')
  })
})

/** A type, its value in the source's SQL, the Hive type that it becomes, and what Hive shows. */
type Conversion = readonly [type: string, value: string, becomes: string, shown: string]

const FROM_MARIADB: readonly Conversion[] = [
  ['tinyint(1)', '5', 'tinyint', '5'],
  ['tinyint unsigned', '255', 'smallint', '255'],
  ['int unsigned', '4294967295', 'bigint', '4294967295'],
  ['bigint unsigned', '18446744073709551615', 'decimal(20,0)', '18446744073709551615'],
  ['decimal(65,30)', `${'9'.repeat(35)}.${'1'.repeat(30)}`, 'string', `${'9'.repeat(35)}.${'1'.repeat(30)}`],
  ['char(4)', "'🚀𠮷é中'", 'varchar(4)', '🚀𠮷é中'],
  ['longtext', "concat('a\\nb\\r', char(1 using utf8mb4), '\\\\N\\0')", 'string', 'a\nb\r\x01\\N\0'],
  ['binary(3)', "x'00ff0a'", 'binary', '00ff0a'],
  ['bit(3)', "b'101'", 'string', '101'],
  ["enum('a','b c')", "'b c'", 'string', 'b c'],
  ['year', '2155', 'smallint', '2155'],
  ['date', "'1000-01-01'", 'date', '1000-01-01'],
  ['time(3)', "'-838:59:58.5'", 'string', '-838:59:58.5'],
  ['datetime(6)', "'2023-08-15 06:07:08.123456'", 'timestamp', '2023-08-15 06:07:08.123456'],
  // The clocks of Shanghai, where the server is, skipped this hour.
  ['datetime', "'1986-05-04 02:30:00'", 'timestamp', '1986-05-04 02:30:00'],
  ['datetime', "'1000-01-01 00:00:00'", 'timestamp', '1000-01-01 00:00:00'],
  ['datetime(6)', "'9999-12-31 23:59:59.999999'", 'timestamp', '9999-12-31 23:59:59.999999'],
  ['timestamp null', "'2024-06-01 16:30:00'", 'timestamp', '2024-06-01 12:30:00'],
]

const FROM_POSTGRES: readonly Conversion[] = [
  ['boolean', 'true', 'boolean', 'true'],
  ['real', "'NaN'", 'float', 'NaN'],
  ['numeric', '0.333333333333333333333333333333', 'string', '0.333333333333333333333333333333'],
  [
    'numeric(38,18)',
    '12345678901234567890.000000000000000001',
    'decimal(38,18)',
    '12345678901234567890.000000000000000001',
  ],
  ['uuid', "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", 'string', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
  ['jsonb', `'{"n": 9007199254740993}'`, 'string', '{"n": 9007199254740993}'],
  ['int[]', "'{}'", 'array<int>', '[]'],
  ['text[]', `'{"a,b",NULL,""}'`, 'array<string>', '["a,b",null,""]'],
  ['timestamptz[]', `'{"2024-01-01 04:30:00+00"}'`, 'array<timestamp>', '["2023-12-31 23:30:00"]'],
]

for (const [server, conversions] of [
  ['mariadb', FROM_MARIADB],
  ['postgres', FROM_POSTGRES],
] as const) {
  describeWith([server, 'hive'], `types from ${server} to Hive`, () => {
    test.each(FORMATS)('each becomes the nearest that loses nothing, in %s', async (format) => {
      const from = await scratch(
        server,
        `create table t (${conversions.map(([type], i) => `c${i} ${type}`).join(', ')});
         insert into t values (${conversions.map(([, value]) => value).join(', ')}), (${conversions.map(() => 'null').join(', ')})`,
      )
      const hive = await hiveOn('local')
      await synced(from, hive, { sink: { options: { format } }, settings: { timeZone: 'America/New_York' } })
      expect((await hive.sql('describe t')).map(([, type]) => type)).toEqual(
        conversions.map(([, , becomes]) => becomes),
      )
      expect(await hive.sql('select * from t')).toEqual([
        conversions.map(([, , , shown]) => shown),
        conversions.map(() => null),
      ])
    })
  })
}

describeWith(['postgres', 'hive'], 'values that Hive would change', () => {
  test.each(FORMATS)('reject their rows in %s', async (format) => {
    const from = await scratch(
      'postgres',
      `create table t (id int, v text, c text, n numeric, d date, at timestamp, p text);
       insert into t (id, v, c, n, d, at, p) values (1, 'abc', 'ab', 1.5, '2020-01-01', '2020-01-01', 'x'),
         (2, 'abcd', null, null, null, null, 'x'), (3, null, 'a ', null, null, null, 'x'), (4, null, null, 1.55, null, null, 'x'),
         (5, null, null, 100, null, null, 'x'), (6, null, null, null, '10000-01-01', null, 'x'),
         (7, null, null, null, null, '0001-01-01 BC', 'x'), (8, null, null, null, null, null, ''),
         (9, null, null, null, null, null, '__HIVE_DEFAULT_PARTITION__'),
         (10, null, null, null, null, '1969-12-31 23:59:59.5', 'x'), (11, null, null, null, null, '1582-10-10', 'x')`,
    )
    const hive = await hiveOn(
      'local',
      `create table t (id int, v varchar(3), c char(3), n decimal(3,1), d date, at timestamp) partitioned by (p string) stored as ${STORED_AS[format]}`,
    )
    expect(await failure(from, hive)).toMatch(/"v"/)
    expect(await hive.folder.list()).toEqual([])
    const { rejected } = await runSync(from, hive, { settings: { errorLimit: { rows: 20 } } })
    const kept = {
      orc: [],
      parquet: ['10|1969-12-31 23:59:59.5'],
      text: ['10|1969-12-31 23:59:59.5', '11|1582-10-10 00:00:00'],
    }[format]
    expect(await selected(hive, 'select id, cast(at as string) from t')).toEqual([...kept, '1|2020-01-01 00:00:00'])
    expect(rejected.map(({ column }) => column).slice(0, 8)).toEqual(['v', 'c', 'n', 'n', 'd', 'at', 'p', 'p'])
  })

  test('a table goes from Hive to Postgres', async () => {
    const hive = await hiveOn('local', `create table t (n int, s string, at timestamp, m map<string,int>) comment '表'`)
    await hive.folder.put('t/000000_0', '\\N\x01\\N\n4\x01\x012024-01-01 00:30:00.000001\x01a\x031\n')
    const to = await scratch('postgres')
    await synced(hive, to)
    expect(await lines(to, 'select n, s, at, m from t order by n')).toEqual([
      '4||2024-01-01 00:30:00.000001|{"a": 1}',
      '∅|∅|∅|∅',
    ])
  })
})
