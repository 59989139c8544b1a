/** One value: text that every system reads and shows alike, or its SQL with what each system shows. */
export type Value = string | readonly [sql: string, own: string, other?: string]

/** One column type, with its extreme values. A NULL is added to each. */
export interface TypeCase {
  readonly type: string
  /** The type that the other system creates for it. */
  readonly becomes: string
  readonly values: readonly Value[]
  /** Shows column `v` in MySQL, where its plain text would hide something. */
  readonly mysqlShows?: string
  /** Set where only one of the MySQL family has the type. */
  readonly only?: 'mariadb' | 'mysql'
}

const number = (sql: string, own = sql, other = own): Value => [sql, own, other]
const mysqlText = (text: string): Value => [`'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`, text]
const postgresText = (text: string): Value => [`'${text.replaceAll("'", "''")}'`, text]
const shape = (text: string): Value => [`st_geomfromtext('${text}')`, text]
const AWKWARD_TEXTS = ['', ' ', 'NULL', '\\N', '\\.', 'a\tb\nc', `it's "x" \\`, '🚀𠮷é中', '\uFEFFmark', 'end  ']
const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('hex')
const geometry = (type: string, ...texts: string[]): TypeCase => ({
  type,
  becomes: 'text',
  values: texts.map(shape),
  mysqlShows: 'st_astext(v)',
})
/** Each server has its own text for one. */
const multipoint = (only: TypeCase['only'], text: string): TypeCase => ({
  type: 'multipoint',
  becomes: 'text',
  values: [[`st_geomfromtext('${text}')`, 'POINT(3 4)', text]],
  mysqlShows: 'st_astext(st_geometryn(v, 2))',
  only,
})
const bytes = (type: string, ...hex: string[]): TypeCase => ({
  type,
  becomes: 'bytea',
  values: hex.map((digits) => [`x'${digits}'`, digits, `\\x${digits}`]),
  mysqlShows: 'lower(hex(v))',
})

export const MYSQL_TYPES: readonly TypeCase[] = [
  { type: 'tinyint', becomes: 'smallint', values: ['-128', '127', '0'] },
  { type: 'tinyint(1)', becomes: 'smallint', values: ['0', '1', '5', '-3'] },
  { type: 'tinyint unsigned', becomes: 'smallint', values: ['0', '255'] },
  { type: 'smallint', becomes: 'smallint', values: ['-32768', '32767'] },
  { type: 'smallint unsigned', becomes: 'integer', values: ['0', '65535'] },
  { type: 'mediumint', becomes: 'integer', values: ['-8388608', '8388607', '-1'] },
  { type: 'mediumint unsigned', becomes: 'bigint', values: ['0', '16777215'] },
  { type: 'int', becomes: 'integer', values: ['-2147483648', '2147483647'] },
  { type: 'int unsigned', becomes: 'bigint', values: ['0', '4294967295'] },
  { type: 'bigint', becomes: 'bigint', values: ['-9223372036854775808', '9223372036854775807', '9007199254740993'] },
  { type: 'bigint unsigned', becomes: 'numeric(20,0)', values: ['18446744073709551615', '9007199254740993', '0'] },
  { type: 'bigint unsigned zerofill', becomes: 'numeric(20,0)', values: [number('7', '00000000000000000007', '7')] },
  { type: 'decimal(6,2) zerofill', becomes: 'numeric(6,2)', values: [number('1.5', '0001.50', '1.50')] },
  {
    type: 'decimal(40,2) zerofill',
    becomes: 'numeric(40,2)',
    values: [number('1.5', `${'0'.repeat(37)}1.50`, '1.50')],
  },
  { type: 'decimal(5,5)', becomes: 'numeric(5,5)', values: ['0.99999', '-0.00001', '0.00000'] },
  { type: 'decimal(38,0)', becomes: 'numeric(38,0)', values: ['9'.repeat(38), `-${'9'.repeat(38)}`, '0'] },
  { type: 'decimal(38,30)', becomes: 'numeric(38,30)', values: [`0.${'0'.repeat(29)}1`, `-1.${'0'.repeat(30)}`] },
  {
    type: 'decimal(65,30)',
    becomes: 'numeric(65,30)',
    values: [`-${'9'.repeat(35)}.${'9'.repeat(30)}`, `0.${'0'.repeat(29)}1`],
  },
  { type: 'decimal(40,38)', becomes: 'numeric(40,38)', values: [`1.${'0'.repeat(37)}1`], only: 'mariadb' },
  {
    type: 'float',
    becomes: 'real',
    values: [
      number('3.4028234e38', '3.4028234663852886e38', '3.4028235e+38'),
      number('16777215', '16777215', '1.6777215e+07'),
      number('0.1', '0.10000000149011612', '0.1'),
      number('1e-45', '1.401298464324817e-45', '1e-45'),
    ],
    mysqlShows: 'cast(v as double)',
  },
  { type: 'float(7,2)', becomes: 'real', values: ['12345.67', '-0.01'] },
  { type: 'double(20,4)', becomes: 'double precision', values: ['1234567.1235', '-0.0001', '1.1001'] },
  {
    type: 'double',
    becomes: 'double precision',
    values: [number('1.7976931348623157e308', undefined, '1.7976931348623157e+308'), '5e-324', '0.30000000000000004'],
  },
  { type: 'bit(1)', becomes: 'bit(1)', values: [number('0'), number('1')], mysqlShows: 'v + 0' },
  { type: 'bit(10)', becomes: 'bit(10)', values: [number('5', '5', '0000000101')], mysqlShows: 'v + 0' },
  {
    type: 'bit(64)',
    becomes: 'bit(64)',
    values: [[`x'ffffffffffffffff'`, 'FFFFFFFFFFFFFFFF', '1'.repeat(64)]],
    mysqlShows: 'hex(v)',
  },
  { type: 'char(4)', becomes: 'character varying(4)', values: ['', ' a', '🚀𠮷é中'] },
  { type: 'varchar(4)', becomes: 'character varying(4)', values: ['🚀𠮷é中', 'a   '] },
  { type: 'varchar(20)', becomes: 'character varying(20)', values: AWKWARD_TEXTS.map(mysqlText) },
  { type: 'varchar(9) character set latin1', becomes: 'character varying(9)', values: ['é€ÿ', mysqlText('\\')] },
  // The second bytes of these two characters are a bar and a backslash.
  { type: 'varchar(9) character set gbk', becomes: 'character varying(9)', values: ['億誠'] },
  { type: 'text character set utf16', becomes: 'text', values: ['🚀a', ''] },
  { type: 'varchar(9) character set utf8mb3', becomes: 'character varying(9)', values: ['中é'] },
  { type: 'tinytext', becomes: 'text', values: ['x'.repeat(255), 'x'.repeat(250), 'x'.repeat(251)] },
  { type: 'mediumtext', becomes: 'text', values: ['y'.repeat(65_535), 'y'.repeat(65_536)] },
  { type: 'longtext', becomes: 'text', values: AWKWARD_TEXTS.map(mysqlText) },
  bytes('binary(3)', '000000', '5c4e00', '202020'),
  bytes('varbinary(256)', '', EVERY_BYTE),
  bytes('tinyblob', '00'),
  bytes('longblob', '', EVERY_BYTE, '5c4e'),
  {
    type: String.raw`enum('', 'a,b', 'it''s', '中', '2', '1', 'back\\slash')`,
    becomes: 'text',
    values: ['', 'a,b', mysqlText("it's"), '中', '2', '1', mysqlText('back\\slash')],
  },
  { type: `enum('é', 'è') character set latin1 collate latin1_bin`, becomes: 'text', values: ['é', 'è'] },
  { type: `enum('🚀', 'why?')`, becomes: 'text', values: ['🚀', 'why?'] },
  { type: `set('z', '中', 'a b', '4', '1')`, becomes: 'text', values: ['', 'z,中,a b', '4', '1', '4,1'] },
  { type: 'year', becomes: 'smallint', values: ['1901', '2155', '2000', number('0', '0000', '0')] },
  { type: 'date', becomes: 'date', values: ['0001-01-01', '0009-03-04', '1582-10-10', '2000-02-29', '9999-12-31'] },
  {
    type: 'datetime',
    becomes: 'timestamp without time zone',
    // Clocks skip, or repeat, the last two in some zones.
    values: ['0001-01-01 00:00:00', '9999-12-31 23:59:59', '2024-03-10 02:30:00', '2024-11-03 01:30:00'],
  },
  {
    type: 'datetime(6)',
    becomes: 'timestamp without time zone',
    values: ['2024-02-29 23:59:59.999999', '1969-12-31 23:59:59.000001', '9999-12-31 23:59:59.999999'],
  },
  {
    type: 'timestamp(6) null',
    becomes: 'timestamp with time zone',
    // The last two read alike in New York.
    values: [
      '1970-01-01 00:00:01.000001',
      '2038-01-19 03:14:07.999999',
      '2024-11-03 05:30:00.000001',
      '2024-11-03 06:30:00.000001',
    ].map((time) => [`'${time}'`, time, `${time}+00`]),
  },
  { type: 'time', becomes: 'interval', values: ['838:59:59', '-838:59:59', '00:00:00', '-00:15:00', '24:00:00'] },
  { type: 'time(3)', becomes: 'interval', values: [[`'100:30:00.250'`, '100:30:00.250', '100:30:00.25']] },
  { type: 'time(6)', becomes: 'interval', values: ['-00:00:00.000001', '-100:00:01.999999'] },
  {
    type: 'json',
    becomes: 'jsonb',
    values: ['{"n": 9007199254740993}', '"hi"', 'null', '[1, [true], {"中": "🚀"}]', mysqlText('"a\\n\\"b\\\\"')],
  },
  geometry('point', 'POINT(0.30000000000000004 -179.12345678901235)'),
  geometry('linestring', 'LINESTRING(0 0,1 1.5)'),
  geometry('polygon', 'POLYGON((0 0,4 0,4 4,0 0))'),
  geometry('multipolygon', 'MULTIPOLYGON(((0 0,4 0,4 4,0 0)))'),
  geometry('geometrycollection', 'GEOMETRYCOLLECTION(POINT(1 2),LINESTRING(0 0,1 1))', 'GEOMETRYCOLLECTION EMPTY'),
  multipoint('mariadb', 'MULTIPOINT(1 2,3 4)'),
  multipoint('mysql', 'MULTIPOINT((1 2),(3 4))'),
  {
    type: 'geometry',
    becomes: 'text',
    // The stored bytes: the reference system, then a point with its longitude first.
    values: [
      [
        `x'E610000001010000000000000000005E400000000000003E40'`,
        'E610000001010000000000000000005E400000000000003E40',
        'SRID=4326;POINT(120 30)',
      ],
    ],
    mysqlShows: 'hex(v)',
  },
  {
    type: 'uuid',
    becomes: 'uuid',
    values: ['123e4567-e89b-12d3-a456-426614174000', '00000000-0000-0000-0000-000000000000'],
    only: 'mariadb',
  },
  { type: 'inet6', becomes: 'character varying(45)', values: ['2001:db8::1', '::ffff:10.0.0.1'], only: 'mariadb' },
]

/** Made before the tables of `POSTGRES_TYPES`. */
export const POSTGRES_OWN_TYPES = `create type "Phase" as enum ('new', 'on hold');
  create domain price as numeric(6,2) check (value > 0); create domain tags as varchar(3)[];
  create type pair as (a int, b text);`

const asText = (type: string, ...values: Value[]): TypeCase => ({ type, becomes: 'longtext', values })
/** The JSON is shown without spaces, since the two MySQL servers space it differently. */
const array = (type: string, ...pairs: [literal: string, json: string][]): TypeCase => ({
  type,
  becomes: 'json',
  values: pairs.map(([literal, json]) => [`'${literal}'`, literal, json]),
  mysqlShows: `replace(v, ', ', ',')`,
})

export const POSTGRES_TYPES: readonly TypeCase[] = [
  { type: 'boolean', becomes: 'tinyint', values: [number('true', 't', '1'), number('false', 'f', '0')] },
  { type: 'smallint', becomes: 'smallint', values: ['-32768', '32767'] },
  { type: 'integer', becomes: 'int', values: ['-2147483648', '2147483647'] },
  { type: 'bigint', becomes: 'bigint', values: ['-9223372036854775808', '9223372036854775807'] },
  { type: 'oid', becomes: 'int unsigned', values: ['0', '4294967295'] },
  {
    type: 'real',
    becomes: 'float',
    values: [number('3.4028235e+38', undefined, '3.4028234663852886e38'), number('0.1', '0.1', '0.10000000149011612')],
    mysqlShows: 'cast(v as double)',
  },
  { type: 'double precision', becomes: 'double', values: ['5e-324', '-0.30000000000000004'] },
  asText('numeric', `0.${'3'.repeat(30)}`, '0', '-0.0010', '10000', `1${'0'.repeat(200)}.5`, `0.${'0'.repeat(99)}1`),
  { type: 'numeric(38,18)', becomes: 'decimal(38,18)', values: ['12345678901234567890.000000000000000001'] },
  { type: 'numeric(38,38)', becomes: 'longtext', values: [`-0.${'9'.repeat(38)}`, `0.${'0'.repeat(37)}1`] },
  { type: 'numeric(60,3)', becomes: 'decimal(60,3)', values: [`${'9'.repeat(57)}.999`, '-0.001'] },
  { type: 'numeric(3,-2)', becomes: 'decimal(5,0)', values: ['99900', '-100', '0'] },
  { type: 'numeric(2,5)', becomes: 'decimal(5,5)', values: ['0.00099', '-0.00001'] },
  {
    type: 'money',
    becomes: 'decimal(19,2)',
    values: [
      [`'-92233720368547758.08'`, '-$92,233,720,368,547,758.08', '-92233720368547758.08'],
      [`'0.01'`, '$0.01', '0.01'],
    ],
  },
  asText('text', ...AWKWARD_TEXTS.map(postgresText)),
  { type: 'varchar(4)', becomes: 'varchar(4)', values: ['🚀𠮷é中', 'a   ', ''] },
  { type: 'char(4)', becomes: 'char(4)', values: [[`'a'`, 'a   ', 'a'], '🚀𠮷é中'] },
  { type: 'name', becomes: 'varchar(63)', values: ['n'.repeat(63)] },
  { type: '"char"', becomes: 'varchar(1)', values: ['x', ''] },
  {
    type: 'bytea',
    becomes: 'longblob',
    values: ['', EVERY_BYTE].map((hex) => [`'\\x${hex}'`, `\\x${hex}`, hex]),
    mysqlShows: 'lower(hex(v))',
  },
  { type: 'bit(3)', becomes: 'bit(3)', values: [[`'011'`, '011', '3']], mysqlShows: 'v + 0' },
  { type: 'bit(70)', becomes: 'varchar(70)', values: ['01'.repeat(35)] },
  asText('varbit', '', '0010'),
  { type: 'date', becomes: 'date', values: ['0001-01-01', '1999-12-31', '9999-12-31'] },
  { type: 'time', becomes: 'time(6)', values: ['23:59:59.999999', [`'24:00'`, '24:00:00', '24:00:00.000000']] },
  { type: 'timestamp(0)', becomes: 'datetime', values: ['0001-01-01 00:00:00', '2024-03-10 02:30:00'] },
  { type: 'timestamp', becomes: 'datetime(6)', values: ['1969-12-31 23:59:59.000001', '9999-12-31 23:59:59.999999'] },
  {
    type: 'timestamptz',
    becomes: 'datetime(6)',
    // The job's zone is Asia/Kathmandu.
    values: [[`'2124-06-01 20:00:00.000001Z'`, '2124-06-01 20:00:00.000001+00', '2124-06-02 01:45:00.000001']],
  },
  asText('timetz', '01:02:03.000004+05:45'),
  asText('interval', '1 year 2 mons -3 days +04:05:06.000007', '-178000000 years', '00:00:00'),
  { type: 'uuid', becomes: 'char(36)', values: ['ffffffff-ffff-ffff-ffff-fffffffffffe'] },
  { type: 'json', becomes: 'json', values: ['{"a": [1, null]}', 'null'] },
  { type: 'jsonb', becomes: 'json', values: ['{"n": 9007199254740993}', '"hi"', 'null', '18446744073709551615'] },
  asText('xml', '<a b="1">x</a>'),
  asText('inet', '192.168.0.1', '10.0.0.1/8', '::1'),
  asText('cidr', '10.0.0.0/8'),
  asText('macaddr', '08:00:2b:01:02:03'),
  asText('int4range', '[1,5)', 'empty', '(,)'),
  asText('tstzrange', '["2024-01-01 00:00:00+00",infinity)'),
  asText('int4multirange', '{[1,3),[5,7)}'),
  asText('point', '(0.30000000000000004,-1e+300)'),
  asText('box[]', '{(1,1),(0,0);(3,3),(2,2)}'),
  asText('tsvector', postgresText(`'a':1 'b':2`)),
  asText('"Phase"', 'on hold', 'new'),
  asText('pair', '(1,"a b")', '(,)'),
  { type: 'price', becomes: 'decimal(6,2)', values: ['9999.99'] },
  array('tags', ['{abc,NULL}', '["abc",null]']),
  array('"Phase"[]', ['{"on hold",new}', '["on hold","new"]']),
  array('integer[]', ['{}', '[]'], ['{1,NULL,-3}', '[1,null,-3]'], ['{{1,2},{3,NULL}}', '[[1,2],[3,null]]']),
  array('bigint[]', ['{9223372036854775807}', '[9223372036854775807]']),
  array('boolean[]', ['{t,f,NULL}', '[true,false,null]']),
  array(
    'text[]',
    [String.raw`{"","NULL",NULL,"a,b","q\"\\","{x}"}`, String.raw`["","NULL",null,"a,b","q\"\\","{x}"]`],
    [String.raw`{{"NULL","}"},{"\"",NULL}}`, String.raw`[["NULL","}"],["\"",null]]`],
  ),
  array('numeric(5,2)[]', ['{1.25,NaN}', '[1.25,"NaN"]']),
  array('double precision[]', ['{0.5,Infinity,NaN}', '[0.5,"Infinity","NaN"]']),
  array('date[]', ['{2024-02-29,infinity}', '["2024-02-29","infinity"]']),
  array('timestamptz[]', ['{"2024-01-01 00:00:00+00"}', '["2024-01-01 00:00:00+00"]']),
  array('uuid[]', ['{123e4567-e89b-12d3-a456-426614174000}', '["123e4567-e89b-12d3-a456-426614174000"]']),
  array('bytea[]', [String.raw`{"\\x00ff"}`, String.raw`["\\x00ff"]`]),
  array('jsonb[]', [String.raw`{"[1, 2]","\"s\""}`, '[[1,2],"s"]']),
]

/** Values that only Postgres holds. */
export const POSTGRES_ONLY: readonly Pick<TypeCase, 'type' | 'values'>[] = [
  { type: 'real', values: ['NaN', 'Infinity', '-Infinity', '-0'] },
  { type: 'double precision', values: ['NaN', 'Infinity', '-Infinity', '-0'] },
  { type: 'numeric', values: ['NaN', 'Infinity', '-Infinity', '9'.repeat(131_072), `0.${'0'.repeat(16_382)}1`] },
  { type: 'numeric(5,2)', values: ['NaN'] },
  { type: 'date', values: ['4713-01-01 BC', '0001-12-31 BC', '5874897-12-31', 'infinity', '-infinity'] },
  {
    type: 'timestamp',
    values: ['4713-01-01 00:00:00.000001 BC', '294246-12-31 23:59:59.999999', 'infinity', '-infinity'],
  },
  { type: 'timestamptz', values: ['0044-03-15 12:00:00+00 BC', 'infinity', '-infinity'] },
  { type: 'integer[]', values: ['[0:1]={1,2}', '[-2:-1][3:3]={{1},{NULL}}', '{{{1}}}'] },
  { type: 'json', values: ['{"b":1,  "b":2}', '"\\u0000"', `1.${'0'.repeat(40)}1`] },
]
