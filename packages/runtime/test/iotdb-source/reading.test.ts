import type { Range, Relation, TableSchema } from '@penstock/core'
import { scratchIotdb, type ScratchIotdb } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { node, reader, withOptions } from './support.ts'

const TYPES = 'a boolean, b int32, c int64, d float, e double, f text, g string, h blob, i date, j timestamp'
const VALUES = [
  "true, -2147483648, -9223372036854775807, 0.1, 0.000123456789, '', 'it''s 中🚀', X'00ff', '1000-01-01', -1",
  'null, null, 9007199254740993, null, null, null, null, null, null, null',
  "false, 2147483647, 9223372036854775807, -1.5, 1.7976931348623157e308, 'NULL', '', X'', '9999-12-31', 1",
]
const WIDE = `
from iotdb.utils.IoTDBConstants import TSDataType
from iotdb.utils.Tablet import Tablet
names = [f"m{i}" for i in range(100)]
nodes = ["\`root\`", *(f"d{i}" for i in range(100))]
session.insert_aligned_tablets([Tablet(f"{given}.{node}", names, [TSDataType.INT32] * 100, [[i] * 100], [1]) for i, node in enumerate(nodes)])
`
const SHOWN = (before: string, after: string) => [
  `true|-2147483648|-9223372036854775807|0.1|0.000123456789||it's 中🚀|\\x00ff|1000-01-01|${before}`,
  '∅|∅|9007199254740993|∅|∅|∅|∅|∅|∅|∅',
  `false|2147483647|9223372036854775807|-1.5|1.7976931348623157e+308|NULL||\\x|9999-12-31|${after}`,
]

for (const [name, zeros] of [
  ['iotdb', '00'],
  ['iotdb-ns', '00000000'],
  ...(process.env.PENSTOCK_IOTDB_US ? ([['iotdb-us', '00000']] as const) : []),
] as const) {
  describeWith([name, 'series-clients'], `values on ${name}`, () => {
    test('all ten types and every tick arrive, in both models', async () => {
      const { tree, table, drop } = await scratchIotdb(name)
      const rows = VALUES.map((values, i) => `(1704067200${zeros}${i + 1}, ${values})`).join(', ')
      const columns = '(time, a, b, c, d, e, f, g, h, i, j)'
      await tree.sql(
        `create aligned timeseries ${tree.path}.d(${TYPES})`,
        `insert into ${tree.path}.d${columns} aligned values ${rows}`,
      )
      const t = `${table.prefix}t`
      await table.sql(`create table ${t} (${TYPES})`, `insert into ${t}${columns} values ${rows}`)
      const shown = SHOWN(`1969-12-31 23:59:59.${'9'.repeat(zeros.length + 1)}+00`, `1970-01-01 00:00:00.${zeros}1+00`)
      const time = (i: number) => `2024-01-01 00:00:00.${zeros}${i + 1}+00`
      const [devices, tables] = [await reader(tree), await reader(table)]
      expect(await devices.lines('d')).toEqual(shown.map((line, i) => `${time(i)}|${tree.path}.d|${line}`))
      expect(await tables.lines(t)).toEqual(shown.map((line, i) => `${time(i)}|${line}`))
      expect(
        await tables.lines(t, { columns: ['c'], where: [{ column: 'time', from: time(1), below: time(2) }] }),
      ).toEqual(['9007199254740993'])
      const counted = await reader(tree, { schema: { ts: 'bigint', c: 'bigint' }, lowerBound: time(2) })
      expect(await counted.lines(`select c from ${tree.path}.d`)).toEqual([`1704067200${zeros}3|9223372036854775807`])
      expect(Math.abs(Date.parse(`${(await tables.source.now()).wallClock}Z`) - Date.now())).toBeLessThan(60_000)
      await drop()
    })
  })
}

describeWith(['iotdb', 'series-clients'], 'reading IoTDB', () => {
  let iotdb: ScratchIotdb
  let [path, t] = ['', '']
  const at = (ms: number) => `1970-01-01 00:00:00.${String(ms).padStart(3, '0')}+00`

  beforeAll(async () => {
    iotdb = await scratchIotdb()
    ;[path, t] = [iotdb.tree.path, `${iotdb.table.prefix}t`]
    await iotdb.tree.sql(
      `insert into ${path}.p.d1(time, v, s) values (1, 1.5, 'x'), (2, 2, null), (9, null, 'z')`,
      `insert into ${path}.p.\`10.0.0.1\`(time, v) values (3, 3), (7, 7)`,
      `insert into ${path}.p.\`pump-7\`(time, v) values (5, 5)`,
      `create timeseries ${path}.m.a.v int32`,
      `insert into ${path}.m.a(time, v) values (1, 1)`,
      `insert into ${path}.m.b(time, v, Device) values (1, 0.5, 'own')`,
    )
    await iotdb.table.sql(
      `create table ${t} (g string tag, h string tag, m string attribute, v double field comment 'level') comment 'tanks'`,
      `insert into ${t} values (1, 'a', 'x', 'm', 1.5), (2, 'a', null, null, 2), (3, null, 'x', null, 3), (7, 'it''s', '', null, 7), (9, 'a', 'x', 'm', null)`,
      `create table ${t}2 (ts timestamp time, g string tag, w int32 field)`,
      `insert into ${t}2 values (4, 'a', 4)`,
    )
  })
  afterAll(() => iotdb.drop())

  describe('browsing', () => {
    test('databases, devices and patterns', async () => {
      const { catalog, columns, relation } = await reader(iotdb.tree)
      expect(await catalog.probe()).toMatchObject({
        server: expect.stringMatching(/^IoTDB 2\./),
        user: 'root',
        encrypted: false,
      })
      expect(await catalog.listNamespaces('database')).toContain('root.scratch')
      const listed = (await catalog.listTables()).map(({ name, kind }) => `${name} ${kind}`)
      expect(listed).toEqual([
        'm.a table',
        'm.b table',
        'p.`10.0.0.1` table',
        'p.d1 table',
        'p.pump-7 table',
        `${path}.** view`,
      ])
      expect(await columns('p.pump-7')).toEqual(['Time TIMESTAMP', 'Device STRING', 'v DOUBLE'])
      expect((await relation(`${path}.p.*`)).schema).toMatchObject({
        columns: [
          { type: { kind: 'instant', precision: 3, ticks: true } },
          { nullable: false },
          { name: 's' },
          { name: 'v' },
        ],
        primaryKey: ['Device', 'Time'],
        series: { time: 'Time', device: ['Device'] },
      })
      expect(await catalog.describeTables(['nothing', 'p', 'a..b', 'p.time'])).toEqual([])
    })

    test('many devices are described together', async () => {
      const names = Array.from({ length: 60 }, (_, i) => `p.d${i}`)
      const via = await node(iotdb)
      const { catalog } = await reader(withOptions(iotdb.tree, { nodeUrls: via.nodeUrls }))
      expect((await catalog.describeTables(names)).map(({ name }) => name)).toEqual(['p.d1'])
      expect(via.count('show timeseries')).toBe(1)
    })

    test('tables', async () => {
      const { catalog, relation } = await reader(iotdb.table)
      expect(await catalog.listNamespaces('database')).toContain('scratch')
      expect(await catalog.listTables()).toContainEqual({ name: t, kind: 'table', comment: 'tanks' })
      expect((await relation(t)).schema).toMatchObject({
        columns: [{ name: 'time', nullable: false }, {}, {}, { perDevice: true }, { comment: 'level' }],
        primaryKey: [],
        uniqueKeys: [['g', 'h', 'time']],
        series: { time: 'time', device: ['g', 'h'] },
      })
      const missing = await reader(withOptions(iotdb.table, { database: 'nowhere' }))
      await expect(missing.catalog.listTables()).rejects.toMatchObject({ problem: { code: 'not-found' } })
    })

    test('a measurement whose type differs by device, and one called Device', async () => {
      const { columns, lines } = await reader(iotdb.tree)
      expect(await columns('m.*')).toEqual(['Time TIMESTAMP', 'Device STRING', 'Device_2 TEXT', 'v DOUBLE'])
      expect((await lines('m.*')).sort()).toEqual([`${at(1)}|${path}.m.a|∅|1`, `${at(1)}|${path}.m.b|own|0.5`])
    })
  })

  describe('schema', () => {
    test('names and types go by position', async () => {
      const schema = { ts: 'timestamp', device_name: 'string', label: 'string', level: 'decimal(5,2)' }
      const { lines, relation } = await reader(iotdb.tree, { schema })
      for (const what of ['p.d1', `select s, v from ${path}.p.d1 align by device`]) {
        expect((await relation(what)).schema.series).toEqual({ time: 'ts', device: ['device_name'] })
        expect(await lines(what, { columns: ['level', 'label', 'ts'], limit: 1 })).toEqual([`1.50|x|${at(1)}`])
      }
    })

    test('without one, a query has the server’s', async () => {
      const [tree, table] = [await reader(iotdb.tree), await reader(iotdb.table)]
      expect(await tree.columns(`select v, s as label from ${path}.p.d1`)).toEqual([
        'Time TIMESTAMP',
        `${path}.p.d1.v DOUBLE`,
        'label TEXT',
      ])
      expect(await tree.lines(`select count(v) from ${path}.p.d1 align by device`)).toEqual([`${path}.p.d1|2`])
      const renamed = `select v, v, h as line, time as at, upper(g) as g from ${t} where v < 2`
      expect((await table.relation(renamed)).schema).toMatchObject({
        series: { time: 'at', device: ['line'] },
        uniqueKeys: [],
      })
      expect(await table.lines(renamed)).toEqual([`1.5|1.5|x|${at(1)}|A`])
      const windows = await table.lines(
        `select window_start, v from hop(data => ${t}, size => 4ms, slide => 2ms) where v = 7`,
      )
      expect(windows.sort()).toEqual([`${at(4)}|7`, `${at(6)}|7`])
    })

    test('a wrong count, a missing series and a statement that writes are refused', async () => {
      const { relation } = await reader(iotdb.tree, { schema: { ts: 'timestamp', a: 'double', b: 'double' } })
      for (const [list, end, message] of [
        ['v, s', 'align by device', 'the schema has 3 fields, and the result has 4 columns (Time, Device, v, s)'],
        ['gone, v', 'align by device', 'There is no series gone'],
        ['v, V, s', '', 'There is no series V'],
        ['v, gone + 1, s', '', 'There is no series gone + 1'],
        ['*', 'slimit 1', 'the result has 2 columns'],
      ])
        await expect(relation(`select ${list} from ${path}.p.d1 ${end}`)).rejects.toThrow(message)
      await expect(relation(`select * from ${path}.gone`)).rejects.toThrow('There is no series *')
      await expect(relation(`delete from ${path}.p.d1.v`)).rejects.toThrow('does not just read rows')
      expect(await iotdb.tree.sql(`select count(v) from ${path}.p.d1`)).toEqual([['2']])
    })

    test('where the server chose the order, fields that cross its names are refused', async () => {
      const { relation, columns } = await reader(iotdb.tree, {
        schema: { ts: 'bigint', v: 'string', d: 'string', s: 'string' },
      })
      for (const what of ['p.d1', `select * from ${path}.p.d1 align by device`])
        await expect(relation(what)).rejects.toThrow('"v" is not in the place of the column of that name')
      expect(await columns(`select s, v from ${path}.p.d1 align by device`)).toHaveLength(4)
    })

    test('a value that its type would change is not read', async () => {
      const reasons = async (expression: string, type: string) => {
        const { batches } = await reader(iotdb.table, { schema: { x: type } })
        const [batch] = await batches(`select ${expression} from ${t} where time = 1`)
        return [...(batch!.unreadable?.values() ?? [])].map(({ en }) => en)
      }
      expect(await reasons('v', 'int')).toEqual([
        'Column "x" is int32, which cannot hold the DOUBLE value 1.5 exactly.',
      ])
      expect(await reasons('v', 'float')).toEqual([])
      expect(await reasons('cast(0.123456789012 as double)', 'float')).toHaveLength(1)
      expect(await reasons('9007199254740993', 'double')).toHaveLength(1)
      expect(await reasons('16777217', 'float')).toHaveLength(1)
      expect(await reasons('g', 'boolean')).toHaveLength(1)
      expect(await reasons('time', 'timestamp(0)')).toHaveLength(1)
      expect(await reasons("X'ff'", 'string')).toHaveLength(1)
    })

    test('a series that goes missing after it was described is a fault', async () => {
      const { relation, lines } = await reader(iotdb.tree)
      await iotdb.tree.sql(`insert into ${path}.p.d1(time, brief) values (1, 1)`)
      const found = [await relation('p.d1'), await relation(`select * from ${path}.p.d1`)]
      await iotdb.tree.sql(`delete timeseries ${path}.p.d1.brief`)
      for (const each of found) await expect(lines(each)).rejects.toThrow(/There is no series .*brief/)
    })
  })

  describe('choosing rows', () => {
    test('the tree model gives the same rows whether or not the server can be asked', async () => {
      const { lines, relation, source } = await reader(iotdb.tree)
      const query = `select v, s from ${path}.p.* where time > 5 or time < 6`
      const devices: Range = {
        column: 'Device',
        oneOf: [`${path}.p.\`pump-7\``, `${path}.p.d1`, `${path}.m.b`, `${path}.p.time`, "x'"],
      }
      for (const what of ['p.*', `${query} align by device`, `${query} limit 99 align by device`]) {
        const found = await relation(what)
        const values = (request: object) => lines(found, { columns: ['v', 's'], ...request })
        expect((await values({ where: [{ column: 'Time', from: at(2), below: at(7) }] })).sort()).toEqual([
          '2|∅',
          '3|∅',
          '5|∅',
        ])
        expect((await values({ where: [devices] })).sort()).toEqual(['1.5|x', '2|∅', '5|∅', '∅|z'])
        expect(await values({ where: [{ ...devices, oneOf: devices.oneOf!.slice(0, 1) }] })).toEqual(['5|∅'])
        expect(await values({ where: [{ column: 'v', from: '6' }], limit: 1 })).toEqual(['7|∅'])
        expect(await values({ where: [{ column: 'Time', through: at(8) }], descendingBy: 'Time', limit: 2 })).toEqual([
          '7|∅',
          '5|∅',
        ])
        expect(await values({ descendingBy: 'v', limit: 1 })).toEqual(['7|∅'])
        expect(await lines(found, { columns: ['Time'], descendingBy: 'Time', limit: 1 })).toEqual([at(9)])
        const heads = (await source.latestByDevice!(found, at(4))).map(
          ({ device, latest }) => `${device[0]!.slice(path.length)} ${latest}`,
        )
        expect(heads.sort()).toEqual([`.p.\`10.0.0.1\` ${at(3)}`, '.p.`pump-7` undefined', `.p.d1 ${at(2)}`])
      }
    })

    test('and so does the table model', async () => {
      const { lines, relation, source } = await reader(iotdb.table)
      for (const what of [t, `select * from ${t} -- all`, `select * from ${t} limit 99;`]) {
        const found = await relation(what)
        const values = async (request: object) => (await lines(found, { columns: ['v'], ...request })).sort()
        expect(await values({ where: [{ column: 'time', from: at(2), through: at(7) }] })).toEqual(['2', '3', '7'])
        expect(await values({ where: [{ column: 'g', oneOf: ["it's"], orNull: true }] })).toEqual(['3', '7'])
        expect(await values({ where: [{ column: 'h', oneOf: [], orNull: true }] })).toEqual(['2'])
        expect(await values({ where: [{ column: 'time', through: at(8) }], descendingBy: 'time', limit: 2 })).toEqual([
          '3',
          '7',
        ])
        expect(await lines({ ...found, filter: 'where v > 2 and g is not null' }, { columns: ['v'] })).toEqual(['7'])
        const heads = (await source.latestByDevice!(found, at(4))).map(
          ({ device, latest }) => `${JSON.stringify(device)} ${latest}`,
        )
        expect(heads.sort()).toEqual([
          `["a","x"] ${at(1)}`,
          `["a",null] ${at(2)}`,
          `["it's",""] undefined`,
          `[null,"x"] ${at(3)}`,
        ])
      }
    })

    test('conditions go to the server, unless they would change a query', async () => {
      const via = await node(iotdb)
      const { lines, relation } = await reader(withOptions(iotdb.tree, { nodeUrls: via.nodeUrls }))
      const where = [
        { column: 'Time', from: at(2) },
        { column: 'Device', oneOf: [`${path}.p.d1`] },
      ]
      expect(await lines(`select v from ${path}.p.* align by device`, { columns: ['v'], where, limit: 1 })).toEqual([
        '2',
      ])
      expect(via.count('.`p`.`d1` where time >= 2 limit 1 align by device')).toBe(1)
      const first = await relation(`select v from ${path}.p.d1 limit 1 align by device`)
      expect(await lines(first, { where })).toEqual([])
      await expect(lines({ ...first, filter: 'v > 1' })).rejects.toThrow('A row filter would change')
      expect(
        await lines(
          { ...(await relation('p.*')), filter: 'v < 2 or v > 5' },
          { columns: ['v'], where: where.slice(0, 1) },
        ),
      ).toEqual(['7'])
    })

    test('a target is read under its own names, and what it lacks is NULL', async () => {
      const target = (names: string[], details: object, device: string[]): Relation => {
        const columns = names.map((name) => ({ name, type: { kind: 'text' }, nativeType: 'STRING', nullable: true }))
        return { schema: { name: 'x', columns, details, series: { time: 'at', device } } as unknown as TableSchema }
      }
      const [tree, table] = [await reader(iotdb.tree), await reader(iotdb.table)]
      const details = {
        model: 'tree',
        devices: `${path}.p.*`,
        parent: `${path}.p`,
        device: 'id',
        stored: { level: 'v' },
      }
      const where = [{ column: 'id', oneOf: ['10.0.0.1', 'time', '*', ''] }]
      expect(await tree.lines(target(['id', 'level', 'new'], details, ['id']), { where })).toEqual([
        '10.0.0.1|3|∅',
        '10.0.0.1|7|∅',
      ])
      expect(await tree.lines(target(['id', 'new'], details, ['id']))).toEqual([])
      const several = target(
        ['name', 'at', 'g', 'w'],
        { model: 'table', database: 'scratch', tables: [t, `${t}2`, 'gone'], table: 'name', time: 'at' },
        ['name', 'g'],
      )
      const lines = await table.lines(several, { where: [{ column: 'g', oneOf: ['a'] }] })
      expect(lines.sort()).toEqual([`${t}2|${at(4)}|a|4`, ...[1, 2, 9].map((ms) => `${t}|${at(ms)}|a|∅`)])
    })
  })

  test('a pattern with very many series is read some devices at a time, even one called root', async () => {
    const { tree, drop } = await scratchIotdb()
    onTestFinished(drop)
    await tree.python(WIDE, tree.path)
    const via = await node(iotdb)
    const { catalog, lines, relation, source } = await reader(withOptions(tree, { nodeUrls: via.nodeUrls }))
    expect(await catalog.listTables()).toContainEqual({ name: '`root`', kind: 'table' })
    for (const what of ['*', `select * from ${tree.path}.* align by device`]) {
      const found = await relation(what)
      const before = via.count('align by device')
      const values = (await lines(found)).map((line) => Number(line.split('|').at(-1)))
      expect(values.sort((a, b) => a - b)).toEqual(Array.from({ length: 101 }, (_, i) => i))
      expect(via.count('align by device') - before).toBe(2)
      expect(await source.latestByDevice!(found, undefined)).toHaveLength(101)
      expect(await source.estimateRows(found)).toBe(110)
    }
  })

  describe('splits', () => {
    async function splitValues(model: 'tree' | 'table', what: string, count: number, options = {}) {
      const { lines, relation, source, notices } = await reader(iotdb[model], options)
      const found = await relation(what)
      const { splits } = await source.open(found, { count })
      const parts = await Promise.all(splits.map((split) => lines(found, { split, columns: ['v'] })))
      return [...parts.map((part) => part.sort().join()), ...notices]
    }

    test('bounds are found when absent', async () => {
      expect(await splitValues('tree', 'p.*', 3)).toEqual(['1.5,2,3', '5', '7'])
      expect(await splitValues('tree', `select v * 2 as v from ${path}.p.d1`, 9)).toEqual(['3', '4'])
      expect(await splitValues('table', t, 2)).toEqual(['1.5,2,3', '7,∅'])
      expect(await splitValues('table', `select v, time from ${t} where v < 4 or v is null and false`, 9)).toEqual([
        '1.5',
        '2',
        '3',
      ])
      expect(await splitValues('table', `select v, time from ${t} where v < 0`, 9)).toEqual([''])
    })

    test('bounds are ticks or times in the zone, and both are included', async () => {
      expect(await splitValues('tree', 'p.*', 9, { lowerBound: 2, upperBound: '3' })).toEqual(['2', '3'])
      expect(
        await splitValues('table', t, 1, { lowerBound: '1970-01-01T08:00:00.003+08:00', upperBound: at(7) }),
      ).toEqual(['3,7'])
      const shanghai = withOptions(iotdb.table, { zoneId: 'Asia/Shanghai' })
      const { lines } = await reader(shanghai, { upperBound: '1970-01-01 08:00:00.003' })
      expect(await lines(`select time from ${t} where time > 1970-01-01T08:00:00.002`)).toEqual([at(3)])
      await expect(splitValues('tree', 'p.*', 1, { lowerBound: 3, upperBound: 2 })).rejects.toThrow(
        'no time lies between',
      )
      await expect(splitValues('tree', 'p.*', 1, { lowerBound: 'noon' })).rejects.toThrow('"noon" is not a time')
      await expect(splitValues('table', `select v from ${t}`, 1, { lowerBound: 1 })).rejects.toThrow('no time column')
    })

    test('a query that splitting would change is read whole, and bounds apply to its result', async () => {
      const whole = expect.stringContaining('is read in one piece')
      expect(
        await splitValues('tree', `select v from ${path}.p.* order by time limit 3 align by device`, 4, {
          lowerBound: 2,
        }),
      ).toEqual(['2,3', whole])
      expect(await splitValues('tree', `select sum(v) as v from ${path}.p.d1`, 4)).toEqual(['3.5', whole])
      expect(await splitValues('table', `select max(time), sum(v) as v from ${t}`, 4)).toEqual(['13.5', whole])
      const { lines } = await reader(iotdb.table)
      expect(await lines(`select time, v from ${t} order by v desc`, { columns: ['v'] })).toEqual([
        '7',
        '3',
        '2',
        '1.5',
        '∅',
      ])
    })
  })
})
