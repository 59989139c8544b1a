// A value meets a column of another type: it arrives exactly, or its row is rejected with a reason.
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { errorsOf, MYSQL_FAMILY, scratch, type SqlServer } from './support/databases.ts'
import { runSync } from './support/run.ts'

/** What the target shows, or a pattern for the reason of the rejection. */
type Outcome = string | null | RegExp
/** The last outcome is that with `round`, where it differs. */
type Case = readonly [from: string, value: string, into: string, outcome: Outcome, rounded?: Outcome]

const RANGE = /out of range/i
const ROUNDED = /would be rounded/
const LONG = /too long/
const INVALID = /not a valid value/
const LABEL = /not one of the labels/
const ENDLESS = /not finite/
const SERVER = /answered/

const POSTGRES_TO_MYSQL: readonly Case[] = [
  ['int', '128', 'tinyint', RANGE],
  ['int', '-1', 'bigint unsigned', RANGE],
  ['bigint', '8388608', 'mediumint', RANGE],
  ['bigint', '4294967295', 'mediumint unsigned', RANGE],
  ['numeric', '1.5', 'int', ROUNDED, '2'],
  ['numeric', '2.000', 'int', '2'],
  ['numeric(6,3)', '-1.005', 'decimal(6,2)', ROUNDED, '-1.01'],
  ['numeric(6,3)', '9.999', 'decimal(3,2)', ROUNDED, RANGE],
  ['numeric(6,3)', '-1', 'decimal(6,3) unsigned', RANGE],
  ['numeric', 'NaN', 'decimal(6,2)', ENDLESS],
  ['numeric', 'NaN', 'longtext', 'NaN'],
  ['numeric(5,2)', 'NaN', 'double', ENDLESS],
  ['float8', 'NaN', 'double', ENDLESS],
  ['float8', '-Infinity', 'double', ENDLESS],
  ['float8', 'Infinity', 'int', /not a valid|not finite/],
  ['float8', '0.123456789', 'float', ROUNDED, '0.123457'],
  ['float8', '1e39', 'float', RANGE],
  ['float8', '1.234', 'float(7,2)', ROUNDED, '1.23'],
  ['float8', '1.234', 'double(7,2)', ROUNDED, '1.23'],
  ['float8', '100000', 'double(7,2)', RANGE],
  ['bigint', '9007199254740993', 'double', ROUNDED, '9.007199254740992e15'],
  ['int', '1', 'year', RANGE],
  ['int', '99', 'year', RANGE],
  ['int', '1900', 'year', RANGE],
  ['int', '0', 'year', '0000'],
  ['text', 'abcd', 'varchar(3)', LONG],
  ['text', 'abc ', 'varchar(3)', LONG],
  ['text', 'a ', 'char(3)', ROUNDED, 'a'],
  ['text', 'é'.repeat(128), 'tinytext', LONG],
  ['text', `${'e'.repeat(255)} `, 'tinytext character set latin1', /too long|truncated/],
  ['text', '中', 'varchar(3) character set latin1', SERVER],
  ['text', '🚀', 'varchar(3) character set utf8mb3', SERVER],
  ['text', '🚀', 'text character set gbk', SERVER],
  ['text', 'A', `enum('a','b')`, LABEL],
  ['text', '2', `enum('a','b')`, LABEL],
  ['text', 'a ', `enum('a','b')`, LABEL],
  ['text', 'YES', `enum('yes','what?')`, LABEL],
  ['text', 'a,b', `set('a','b')`, 'a,b'],
  ['text', 'b,a', `set('a','b')`, ROUNDED, 'a,b'],
  ['text', 'a,a', `set('a','b')`, ROUNDED, 'a'],
  ['text', 'A', `set('a','b')`, LABEL],
  ['text', '3', `set('a','b')`, LABEL],
  ['text', 'a,', `set('a','b')`, LABEL],
  ['text', '12abc', 'int', INVALID],
  ['text', '', 'int', INVALID],
  ['text', '1e3', 'int', '1000'],
  ['text', '{', 'json', INVALID],
  ['text', 'POINT(1)', 'point', SERVER],
  ['text', 'SRID=x;POINT(1 2)', 'point', SERVER],
  ['text', 'LINESTRING(0 0,1 1)', 'point', SERVER],
  ['text', '01/02/2024', 'date', INVALID],
  ['text', '2023-02-29', 'date', INVALID],
  ['text', '2024-01-01T00:00:00+08:00', 'datetime', '2023-12-31 11:00:00'],
  ['bytea', '\\x01', 'binary(2)', /would be padded/],
  ['bytea', '\\x010203', 'varbinary(2)', LONG],
  ['bytea', '\\xff', 'text', /not UTF-8/],
  ['varbit', '101', 'bit(2)', LONG],
  ['int', '10', 'bit(2)', RANGE],
  ['int', '10', 'bit(8)', '0x0A'],
  ['boolean', 'true', 'bit(1)', '0x01'],
  ['uuid', '123e4567-e89b-12d3-a456-426614174000', 'binary(16)', '0x123E4567E89B12D3A456426614174000'],
  ['date', '0001-12-31 BC', 'date', RANGE],
  ['date', '10000-01-01', 'date', RANGE],
  ['date', 'infinity', 'date', ENDLESS],
  ['timestamp', '0001-06-01 BC', 'datetime', RANGE],
  ['timestamp', '294276-12-31', 'datetime', SERVER],
  ['timestamp', '2024-12-31 23:59:59.9', 'datetime', ROUNDED, '2024-12-31 23:59:59'],
  ['timestamp', '2024-01-01 10:00', 'date', ROUNDED, '2024-01-01'],
  ['timestamp', '2024-03-10 02:30', 'timestamp null', /zone skips/],
  ['timestamp', '2024-11-03 01:30', 'timestamp null', '2024-11-03 05:30:00'],
  ['timestamptz', '1970-01-01 00:00Z', 'timestamp null', RANGE],
  ['timestamptz', '2107-01-01 00:00Z', 'timestamp null', RANGE],
  ['timestamptz', '2024-01-01 03:00Z', 'date', ROUNDED, '2023-12-31'],
  ['time', '10:00:00.5', 'time', ROUNDED, '10:00:00'],
  ['interval', '839:00:00', 'time', RANGE],
  ['interval', '1 mon', 'time', INVALID],
  ['int[]', '[0:1]={1,2}', 'json', /own bounds/],
  ['int[]', '[0:1]={1,2}', 'text', '[0:1]={"1","2"}'],
]

const LONG_JSON = '[0.12345678901234567890123]'
const JSON_CASES: Readonly<Record<(typeof MYSQL_FAMILY)[number], Case>> = {
  mariadb: ['jsonb', LONG_JSON, 'json', LONG_JSON],
  mysql: ['jsonb', LONG_JSON, 'json', /number that would be rounded/, '[0.12345678901234568]'],
}

const MYSQL_TO_POSTGRES: readonly Case[] = [
  ['bigint unsigned', '9223372036854775808', 'bigint', RANGE],
  ['bigint unsigned', '9223372036854775807', 'bigint', '9223372036854775807'],
  ['tinyint(1)', '1', 'boolean', 't'],
  ['tinyint(1)', '5', 'boolean', INVALID],
  ['int', '-1', 'oid', RANGE],
  ['int', '1234', 'numeric(3,-2)', ROUNDED, '1200'],
  ['decimal(6,3)', '1.005', 'money', ROUNDED, '$1.01'],
  ['double', '0.1', 'numeric', '0.1'],
  ['text', 'x\\0y', 'text', /NUL character/],
  ['text', 'x\\0y', 'bytea', '\\x780079'],
  ['json', '["\\\\u0000"]', 'jsonb', /NUL character/],
  ['json', '["\\\\\\\\u0000"]', 'jsonb', '["\\\\u0000"]'],
  ['text', 'ab  ', 'varchar(2)', LONG],
  ['text', 'n'.repeat(64), 'name', LONG],
  ['text', 'ab', '"char"', LONG],
  ['text', 'on hold', 'phase', 'on hold'],
  ['text', 'gone', 'phase', LABEL],
  ['text', 'nowhere', 'inet', SERVER],
  ['int', '-1', 'positive', SERVER],
  ['text', 'Infinity', 'numeric(5,2)', ENDLESS],
  ['text', '{1.234}', 'numeric(5,2)[]', ROUNDED, '{1.23}'],
  ['text', '{{1.234}}', 'numeric(5,2)[]', ROUNDED, '{{1.23}}'],
  ['json', '[1.234]', 'numeric(5,2)[]', ROUNDED, '{1.23}'],
  ['json', '[[1.234]]', 'numeric(5,2)[]', ROUNDED, '{{1.23}}'],
  ['json', '[[1], [2, 3]]', 'int[]', /not a valid|answered/],
  ['json', '["abcd"]', 'varchar(3)[]', LONG],
  ['json', '[["abc "]]', 'varchar(3)[]', LONG],
  ['json', '{"a": 1}', 'int[]', INVALID],
  ['binary(16)', '0123456789abcdef', 'uuid', '30313233-3435-3637-3839-616263646566'],
  ['varbinary(36)', '123e4567-e89b-12d3-a456-426614174000', 'uuid', '123e4567-e89b-12d3-a456-426614174000'],
  ['time', '24:00:01', 'time', RANGE],
  ['time', '-00:00:01', 'time', RANGE],
  ['time(3)', '00:00:01.5', 'interval(0)', ROUNDED, '00:00:01'],
  ['time(3)', '00:00:01.5', 'interval(1)', '00:00:01.5'],
  ['date', '0000-00-00', 'date', null],
  ['date', '0000-00-00', 'text', '0000-00-00'],
  ['date', '2021-00-15', 'date', /not a date that fits/],
  ['date', '0000-01-01', 'date', /not a date that fits/],
  ['datetime(6)', '0000-00-00', 'timestamptz', null],
  ['timestamp null', '0000-00-00', 'timestamptz', null],
  ['datetime', '2024-06-01 09:00', 'timestamptz', '2024-06-01 13:00:00+00'],
  ['timestamp null', '2024-06-01 01:00', 'timestamp', '2024-05-31 21:00:00'],
]

const POSTGRES_TO_POSTGRES: readonly Case[] = [
  ['numeric[]', '{{1.234}}', 'numeric(5,2)[]', ROUNDED, '{{1.23}}'],
  ['timestamptz[]', '[0:0]={2024-06-01 01:00Z}', 'timestamp[]', '[0:0]={"2024-05-31 21:00:00"}'],
  ['numeric', 'Infinity', 'numeric(50,2)', ENDLESS],
  ['numeric(5,2)', 'NaN', 'float8', 'NaN'],
  ['float8', 'NaN', 'numeric', 'NaN'],
  ['date', 'infinity', 'timestamptz', 'infinity'],
  ['date', '5874897-12-31', 'timestamp', RANGE],
  ['timetz', '01:00:00.5+02', 'timetz(0)', ROUNDED, '01:00:00+02'],
]

async function expectOutcomes(from: SqlServer, into: SqlServer, cases: readonly Case[]) {
  const each = (sql: (item: Case, table: string) => string) => cases.map((item, i) => sql(item, `t${i}`)).join(';\n')
  const [source, target] = await Promise.all([
    scratch(
      from,
      (from === 'postgres' ? '' : `set sql_mode = '';`) +
        each(([type, value], table) => `create table ${table} (v ${type}); insert into ${table} values ('${value}')`),
    ),
    scratch(
      into,
      (into === 'postgres'
        ? `create type phase as enum ('on hold'); create domain positive int check (value > 0);`
        : '') + each(([, , type], table) => `create table ${table} (v ${type})`),
    ),
  ])
  for (const round of [false, true]) {
    const { report, rejected } = await runSync(source, target, {
      sink: {
        mode: 'overwrite',
        tables: cases.map((_, i) => ({ source: `t${i}`, fields: [{ source: 'v', target: 'v', round }] })),
      },
      settings: { timeZone: 'America/New_York', errorLimit: { rows: 1 } },
    })
    expect.soft(errorsOf(report)).toEqual([])
    const rows = await target.sql(each((_, table) => `select '${table}', v from ${table}`))
    for (const [i, [type, value, targetType, exact, rounded = exact]] of cases.entries()) {
      const outcome = round ? rounded : exact
      const found = {
        stored: rows.filter(([table]) => table === `t${i}`).map(([, text]) => text),
        reasons: rejected.filter(({ table }) => table === `t${i}`).map(({ reason }) => reason.en),
      }
      expect
        .soft(found, `${type} ${value.slice(0, 30)} into ${targetType}${round ? ', rounding' : ''}`)
        .toEqual(
          outcome instanceof RegExp
            ? { stored: [], reasons: [expect.stringMatching(outcome)] }
            : { stored: [outcome], reasons: [] },
        )
    }
  }
}

for (const name of MYSQL_FAMILY) {
  describeWith([name, 'postgres'], `values that meet another type, with ${name}`, () => {
    test('are never rounded, cut or padded unasked on their way from Postgres', () =>
      expectOutcomes('postgres', name, [...POSTGRES_TO_MYSQL, JSON_CASES[name]]))

    test('are never rounded, cut or padded unasked on their way to Postgres', () =>
      expectOutcomes(name, 'postgres', MYSQL_TO_POSTGRES))
  })
}

describeWith(['postgres'], 'values that meet another type, within Postgres', () => {
  test('follow the same rules inside arrays of any shape', () =>
    expectOutcomes('postgres', 'postgres', POSTGRES_TO_POSTGRES))
})
