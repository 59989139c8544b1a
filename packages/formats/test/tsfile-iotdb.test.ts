// TsFiles between Penstock, Apache's Java library and an IoTDB server.
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Texts } from '@penstock/core/testing'
import { scratchIotdb, type ScratchIotdb } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { tsFile } from '../src/tsfile/index.ts'
import { writeBytes } from './support/files.ts'
import { withJava } from './support/java-tsfile.ts'
import type { OfficialTable } from './support/official-tsfile.ts'
import { comparable, EVERY_TYPE, manyRows, ours, readRows, scratchPath } from './support/series-tables.ts'

const FIELDS = EVERY_TYPE.slice(2)
const TREE_COLUMNS = ['device STRING TAG', ...FIELDS]
const nameOf = (column: string): string => column.split(' ')[0]!

/** One device has several pages and 300 have a few rows. One column has no value, and some rows have none. */
function mixedTable(table: string): OfficialTable {
  const tagsOf = (row: number): Texts =>
    row < 10_400 ? ['北京', 'u1'] : [row % 4 === 0 ? null : 'a', row % 7 === 0 ? null : `u${row % 300}`]
  const rows = manyRows(11_300, tagsOf).map((cells, row) =>
    [...cells, null].map((cell, i) => (i > 2 && row % 1_000 === 999 ? null : cell)),
  )
  return { table, columns: [...EVERY_TYPE, 'nothing INT64 FIELD'], rows }
}

async function writeOurs(path: string, official: OfficialTable): Promise<string> {
  const [table, settings] = ours(official)
  writeFileSync(path, await writeBytes(tsFile, table, settings))
  return path
}

async function scratch(): Promise<ScratchIotdb> {
  const iotdb = await scratchIotdb()
  onTestFinished(() => iotdb.drop())
  return iotdb
}

/** A value of the Python client in the spelling of ours. */
function spelt(value: unknown, column = ''): string | null {
  if (value === null) return null
  const text = Object.is(value, -0) ? '-0' : String(value as string)
  if (column.includes(' DATE ')) return text.replace(/(\d\d)(\d\d)$/, '-$1-$2')
  return column.includes(' BLOB ') ? `\\x${text}` : text
}

describeWith(['iotdb', 'series-clients'], 'TsFiles', () => {
  test('pass both ways between us and the Java library, in the table model and both kinds of the tree model', async () => {
    const pathOf = scratchPath()
    const mixed = mixedTable('mixed')
    // Runs of one boolean follow those that vary, and the devices' paths differ in depth.
    const points = manyRows(11_000, (row) => ['', row < 10_500 ? 'u2' : `u${row % 2}`]).map(
      ([time, , unit, ...values], row) => [
        time!,
        unit === 'u2' ? 'root.plant.line.deep.u2' : `root.${unit}`,
        ...values.with(0, row > 2_000 && row < 9_000 ? String(row > 5_000) : values[0]!),
      ],
    )
    const writes = [
      { mode: 'table', path: pathOf('table.tsfile'), ...mixed },
      ...(['tree', 'aligned'] as const).map((mode) => ({
        mode,
        path: pathOf(`${mode}.tsfile`),
        columns: TREE_COLUMNS,
        rows: points,
      })),
    ] as const
    const [read] = await withJava(writes, [await writeOurs(pathOf('ours.tsfile'), mixed)])
    expect(comparable(mixed.columns, read!)).toEqual(comparable(mixed.columns, mixed.rows))
    for (const { path, columns, rows } of writes) {
      const names = ['time', ...columns.map(nameOf)]
      expect(comparable(columns, await readRows(readFileSync(path), names))).toEqual(comparable(columns, rows))
    }
  })

  test('of ours load into IoTDB, which agrees on their rows and aggregates', async () => {
    const { table: model } = await scratch()
    const mixed = mixedTable(`${model.prefix}mixed`)
    const { table, columns, rows } = mixed
    // A sum of the largest doubles overflows, or not, by the order of its terms.
    const double = columns.indexOf('v_double DOUBLE FIELD') + 1
    for (const [i, row] of rows.entries()) if (Math.abs(Number(row[double])) > 1e6) row[double] = String(i / 8)
    const path = await writeOurs(scratchPath()('ours.tsfile'), mixed)
    await model.sql(`load '${path}' with ('database-name'='${model.database}', 'on-success'='none')`)
    const loaded = await model.sql(`select time, ${columns.map(nameOf).join()} from ${table}`)
    const texts = loaded.map((row) => row.map((value, i) => spelt(value, columns[i - 1])))
    expect(comparable(columns, texts)).toEqual(comparable(columns, rows))

    // IoTDB takes these from our statistics, and those of an expression from the values. One BLOB would stop the first.
    const numbers = ['v_int32', 'v_int64', 'v_float', 'v_double', 'nothing']
    const aggregates = (of: (name: string) => string) =>
      `select site, unit, count(*), ${[
        ...columns
          .filter((column) => /(?<!BLOB) FIELD/.test(column))
          .flatMap((column) => ['count', 'first', 'last'].map((call) => `${call}(${of(nameOf(column))})`)),
        ...[...numbers, 'v_string', 'v_date', 'v_timestamp'].flatMap((name) => [
          `min(${of(name)})`,
          `max(${of(name)})`,
        ]),
      ].join()} from ${table} group by site, unit order by site, unit`
    expect(await model.sql(aggregates((name) => name))).toEqual(
      await model.sql(aggregates((name) => `if(time <> 0, ${name})`)),
    )
    const sums = await model.sql(`select count(*), ${numbers.map((name) => `sum(${name})`).join()} from ${table}`)
    const totals = numbers.map((name) => {
      const place = columns.map(nameOf).indexOf(name) + 1
      const values = rows.flatMap((row) => row[place] ?? []).map(Number)
      return values.length > 0
        ? values.reduce((sum, value) => sum + (name === 'v_float' ? Math.fround(value) : value), 0)
        : null
    })
    const rough = (sum: unknown) => (sum === null ? null : Number(sum).toPrecision(9))
    expect(sums[0]!.map(rough)).toEqual([rows.length, ...totals].map(rough))
  })

  test('that IoTDB flushes are read, in both models', async () => {
    const { tree, table, server } = await scratch()
    // Databases of their own, since a file holds all that is written to one.
    const [plant, root] = [`${table.prefix}files`, `root.${table.prefix}files_tree`]
    onTestFinished(
      async () => void (await Promise.all([table.sql(`drop database ${plant}`), tree.sql(`delete database ${root}`)])),
    )
    const fields = FIELDS.map(nameOf)
    const values = (n: number): Texts =>
      [
        `${n % 3 === 0}`,
        `${-n}`,
        `${2n ** 62n + BigInt(n)}`,
        `${n / 10}`,
        `${n / 7}`,
        `温${n}`,
        `s${n}`,
        `\\x0${n % 10}ff`,
        `2024-02-1${n % 10}`,
        `${n}`,
      ].map((value, i) => ((n + i) % 5 === 0 ? null : value))
    const literal = (value: string | null, i: number) =>
      value === null
        ? 'null'
        : value.startsWith('\\x')
          ? `X'${value.slice(2)}'`
          : / (TEXT|STRING|DATE) /.test(FIELDS[i]!)
            ? `'${value}'`
            : value
    const times = Array.from({ length: 40 }, (_, n) => n + 1)
    const tuples = (...tags: string[]) => times.map((n) => `(${[n, ...tags, ...values(n).map(literal)].join()})`).join()
    const series = FIELDS.map((column) => column.replace(' FIELD', ''))
    await table.sql(
      `create database ${plant}`,
      `create table ${plant}.t (site string tag, unit string tag, note string attribute, ${FIELDS.join()})`,
      `insert into ${plant}.t (time, site, unit, note, ${fields.join()}) values ${tuples("'a'", 'null', "'n'")}, ${tuples('null', "'b'", "'n'")}`,
      `flush ${plant}`,
    )
    await tree.sql(
      `create database ${root}`,
      `create aligned timeseries ${root}.line.together (${series.join()})`,
      ...series.map((one) => `create timeseries ${root}.apart.${one}`),
      `insert into ${root}.line.together (time, ${fields.join()}) aligned values ${tuples()}`,
      `insert into ${root}.apart (time, ${fields.join()}) values ${tuples()}`,
      `flush ${root}`,
    )
    const flushed = async (database: string, columns: readonly string[]) => {
      const paths = globSync(join(server.place.folder, 'data/datanode/data/*', database, '**/*.tsfile'))
      const names = ['time', ...columns.map(nameOf)]
      return comparable(columns, (await Promise.all(paths.map((path) => readRows(readFileSync(path), names)))).flat())
    }
    const written = (...devices: Texts[]) =>
      devices.flatMap((tags) => times.map((n) => [String(n), ...tags, ...values(n)]))
    expect(await flushed(plant, EVERY_TYPE)).toEqual(comparable(EVERY_TYPE, written(['a', null], [null, 'b'])))
    expect(await flushed(root, TREE_COLUMNS)).toEqual(
      comparable(TREE_COLUMNS, written([`${root}.line.together`], [`${root}.apart`])),
    )
  })
})
