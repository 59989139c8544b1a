import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { ensureSeriesClients, runPython, scratchIotdb, skipReason, type ScratchIotdb } from '@penstock/testing'
import { expect, type Locator, type Page } from '@playwright/test'
import { connect, makeJob } from './support/arrange.ts'
import { test as base } from './support/fixtures.ts'
import { READINGS, SCHEMA_FILE, SENSOR_CSV } from './support/readings.ts'
import {
  button,
  choose,
  finishDialog,
  input,
  openTab,
  row,
  runStatus,
  select,
  untilRunEnds,
} from './support/screens.ts'

const test = base.extend<{ iotdb: ScratchIotdb }>({
  iotdb: [
    async ({ context }, use, info) => {
      const unavailable = await skipReason(['iotdb', 'series-clients'])
      base.skip(Boolean(unavailable), unavailable)
      const iotdb = await scratchIotdb()
      await use(iotdb)
      if (info.status === 'passed') await Promise.all(context.pages().map((page) => page.close()))
      await iotdb.drop()
    },
    { timeout: 600_000 },
  ],
})

/** 2025-01-01 00:00:00 UTC, and that many minutes later. */
const at = (minutes: number): string => String(1_735_689_600_000 + minutes * 60_000)

const zone = (page: Page, name: string): Locator => page.getByRole('region', { name, exact: true })
const fieldsIn = (page: Page, name: string): Locator => zone(page, name).getByRole('listitem')

async function drag(page: Page, field: string, to: string): Promise<void> {
  const chip = page.getByRole('listitem').filter({ has: button(page, `Role of ${field}`) })
  const [from, onto] = [(await chip.boundingBox())!, (await zone(page, to).boundingBox())!]
  await page.mouse.move(from.x + 40, from.y + 12)
  await page.mouse.down()
  await page.mouse.move(onto.x + onto.width / 2, onto.y + 12, { steps: 4 })
  await page.mouse.up()
  await expect(button(zone(page, to), `Role of ${field}`)).toBeVisible()
}

async function newJob(page: Page, template: string): Promise<void> {
  await page.goto('/jobs')
  await button(page, 'New template job').first().click()
  await input(page.getByRole('dialog'), 'Name').fill(`${template} ${randomUUID().slice(0, 4)}`)
  await choose(select(page, 'Template type'), template)
  await finishDialog(page)
}

async function addAllTables(page: Page): Promise<void> {
  await openTab(page, 'Table mapping')
  await button(page, 'Add tables').click()
  await page.getByRole('checkbox', { name: 'Select all' }).check()
  await finishDialog(page)
}

async function run(page: Page): Promise<void> {
  await untilRunEnds(page, () => button(page, 'Run').click())
  await expect(runStatus(page)).toHaveText('Succeeded')
}

test('fields dragged to their roles take MySQL rows into the tree model', async ({ page, api, mariadb, iotdb }) => {
  const { tree } = iotdb
  const dialog = page.getByRole('dialog')
  await mariadb.sql(READINGS)
  const source = await api.getConnection({ params: { id: await connect(api, mariadb) } })
  await newJob(page, 'Relational to IoTDB')
  await choose(select(zone(page, 'Source'), 'Connection'), source.name)
  await button(zone(page, 'Target'), 'New connection').click()
  await input(dialog, 'Fill in from a URL').fill(tree.url)
  await button(dialog, 'Fill in from a URL').click()
  await input(dialog, 'Name').fill(tree.path)
  await button(dialog, 'Test').click()
  await expect(dialog).toContainText('Connected to IoTDB')
  await finishDialog(page, 'Save')
  await addAllTables(page)
  await expect(row(page, 'readings')).toContainText('No time field')
  await button(page, 'Suggest the time and device of 1 table').click()
  await expect(row(page, 'readings')).toContainText('received · sensor_id')

  await button(page, 'Time and device of readings').click()
  await expect(fieldsIn(page, 'Device')).toHaveText([/^sensor_id/])
  await expect(fieldsIn(page, 'Time')).toHaveText([/^received/])
  await expect(zone(page, 'Tags')).toBeHidden()
  await drag(page, 'received', 'Left out')
  await expect(zone(page, 'Time')).toContainText('rows get the time of the run')
  await drag(page, 'taken', 'Time')
  await drag(page, 'line', 'Device')
  await drag(page, 'sensor_id', 'Left out')
  await drag(page, 'id', 'Left out')
  await input(page, 'Storage group').fill(`${tree.path}.plant`)
  await expect(fieldsIn(page, 'Measurements')).toHaveText([/^temperature\s*DOUBLE/, /^running\s*INT32/])
  await expect(zone(page, 'Example')).toContainText(`${tree.path}.plant.\`line-1\`.temperature = 20.5`)

  await run(page)
  expect(await tree.sql(`select temperature, running from ${tree.path}.** align by device`)).toEqual([
    [at(0), `${tree.path}.plant.\`line-1\``, 20.5, 1],
    [at(1), `${tree.path}.plant.\`line-1\``, 21.25, 0],
    [at(0), `${tree.path}.plant.二号线`, -3, null],
  ])
  expect(await tree.sql(`count timeseries ${tree.path}.**`)).toEqual([['4']])
  await expect(page.getByText('Skipped 1')).toBeVisible()
  await expect(page.getByText('Merged 1')).toBeVisible()
})

test('the keyboard makes tags and attributes of the table model', async ({ page, api, mariadb, iotdb }) => {
  const { table } = iotdb
  await mariadb.sql(READINGS)
  const id = await makeJob(api, {
    template: 'to-iotdb',
    source: { connection: await connect(api, mariadb), tables: [{ name: 'readings', filter: 'id <= 2' }] },
    sink: { connection: await connect(api, table), naming: { prefix: table.prefix } },
  })
  await page.goto(`/jobs/${id}?step=fields`)
  await expect(fieldsIn(page, 'Tags')).toHaveText([/^sensor_id/])
  for (const [field, role] of [
    ['taken', 'Time'],
    ['line', 'Attributes'],
  ] as const) {
    await button(page, `Role of ${field}`).press('Enter')
    await page.getByRole('menuitem', { name: role }).press('Enter')
    await expect(button(zone(page, role), `Role of ${field}`)).toBeFocused()
  }
  await run(page)
  const name = `${table.prefix}readings`
  const kinds = (await table.sql(`desc ${name}`)).map(([column, , category]) => `${column} ${category}`)
  expect(kinds).toEqual(expect.arrayContaining(['sensor_id TAG', 'line ATTRIBUTE', 'received FIELD']))
  expect(await table.sql(`select time, sensor_id, line, temperature from ${name} order by time`)).toEqual([
    [at(0), '7', 'line-1', 20.5],
    [at(1), '7', 'line-1', 21.25],
  ])
})

test('a path pattern is charted, then copied to Postgres by each device’s time', async ({
  page,
  api,
  postgres,
  iotdb,
}) => {
  const { path, sql, connection } = iotdb.tree
  const dialog = page.getByRole('dialog')
  const insert = (device: string, minutes: number, values: string) =>
    `insert into ${path}.${device}(time, speed, temperature) values (${at(minutes)}, ${values})`
  await sql(
    ...['1.5, 20', '2.5, 21', 'null, 22', '4.5, 23'].map((values, i) => insert('fast', 600 + i, values)),
    insert('slow', 0, '0.25, 10'),
  )
  const connections = await Promise.all(
    [{ database: path, connection }, postgres].map(async (place) =>
      api.getConnection({ params: { id: await connect(api, place) } }),
    ),
  )
  await newJob(page, 'IoTDB to a database or files')
  await choose(select(zone(page, 'Source'), 'Connection'), connections[0]!.name)
  await choose(select(zone(page, 'Target'), 'Connection'), connections[1]!.name)
  await openTab(page, 'Table mapping')
  await button(page, 'Add by path').click()
  await input(dialog, 'Path').fill(`${path}.**`)

  const lineOf = (device: string) => zone(page, 'Chart').locator(`[data-device="${path}.${device}"] polyline`)
  await expect(dialog.getByRole('list', { name: 'Devices' }).getByRole('listitem')).toHaveText([
    `${path}.fast`,
    `${path}.slow`,
  ])
  await expect(lineOf('fast')).toHaveCount(2)
  await choose(select(dialog, 'Measurement'), 'temperature')
  await expect(dialog.getByRole('img', { name: 'temperature over time' })).toBeVisible()
  await expect(lineOf('fast')).toHaveCount(1)
  await input(dialog, 'Name of Time').fill('ts')
  await input(dialog, 'Name of Device').fill('device_name')
  await input(dialog, 'Splits by time').fill('2')
  await expect(dialog.getByRole('columnheader', { name: 'device_name' })).toBeVisible()
  await finishDialog(page)
  await input(page, `Target name of ${path}.**`).fill('points')

  await button(page, 'Add query').click()
  await input(dialog, 'Name').fill('recent')
  await input(dialog, 'SQL query').fill(`select temperature from ${path}.* align by device`)
  await input(dialog, 'Earliest time').fill(at(603))
  await finishDialog(page)

  await button(page, `Fields of ${path}.**`).click()
  await button(page, 'Auto-map same names').click()
  await openTab(page, 'Sync settings')
  await page.getByRole('switch', { name: 'Incremental by time' }).check()
  await expect(page.getByText('Each device has its own watermark')).toBeVisible()
  await run(page)
  // Hours behind the other device, and far beyond the lookback.
  await sql(insert('slow', 1, '0.5, 11'), insert('fast', 604, '5.5, 24'))
  await run(page)
  expect(
    await postgres.sql(
      `select device_name, (extract(epoch from ts) * 1000)::bigint, speed, temperature from points order by 1, 2`,
    ),
  ).toEqual([
    [`${path}.fast`, at(600), '1.5', '20'],
    [`${path}.fast`, at(601), '2.5', '21'],
    [`${path}.fast`, at(602), null, '22'],
    [`${path}.fast`, at(603), '4.5', '23'],
    [`${path}.fast`, at(604), '5.5', '24'],
    [`${path}.slow`, at(0), '0.25', '10'],
    [`${path}.slow`, at(1), '0.5', '11'],
  ])
  expect(await postgres.sql('select temperature from recent order by 1')).toEqual([['23'], ['24']])
  await openTab(page, 'Watermarks')
  await expect(row(page.getByRole('table', { name: 'Watermarks' }), path)).toContainText('2025-01-01 10:04:00')

  // One device alone would fill so short a preview.
  const params = { id: connections[0]!.id }
  const { rows } = await api.previewTable({ params, body: { table: { name: '*' }, limit: 2 } })
  expect(rows.map(([, device, speed]) => [device, speed])).toEqual([
    [`${path}.fast`, '1.5'],
    [`${path}.slow`, '0.25'],
  ])
})

const READ_TSFILE = `
import json, sys
from tsfile import TsFileReader
reader = TsFileReader(sys.argv[1])
(name, table), = reader.get_all_table_schemas().items()
columns = [c for c in table.get_columns() if c.get_column_name() != 'time']
names = [c.get_column_name() for c in columns]
rows = []
with reader.query_table(name, names) as result:
    while result.next():
        rows.append([result.get_value_by_name(column) for column in ['time', *names]])
kinds = [f'{c.get_column_name()} {c.get_data_type().name} {c.get_category().name}' for c in columns]
print(json.dumps({'name': name, 'kinds': kinds, 'rows': sorted(rows)}))`

test('a schema file maps CSV to a TsFile, and is exported as it came', async ({ page, api }, info) => {
  const unavailable = await skipReason(['series-clients'])
  test.skip(Boolean(unavailable), unavailable)
  const id = await connect(api, {
    database: 'Files',
    connection: { connector: 'file', options: { path: randomUUID() } },
  })
  await api.uploadFile({ params: { id }, query: { name: 'sensors.csv', folder: 'in' }, file: new Blob([SENSOR_CSV]) })
  const { name } = await api.getConnection({ params: { id } })
  const importSchema = (text: string) =>
    page
      .getByLabel('Schema file')
      .setInputFiles({ name: 'import.schema', mimeType: 'text/plain', buffer: Buffer.from(text) })
  await newJob(page, 'Files to TsFile')
  for (const [end, folder] of [
    ['Source', 'in'],
    ['Target', 'out'],
  ] as const) {
    await choose(select(zone(page, end), 'Connection'), name)
    await select(zone(page, end), 'Folder').fill(folder)
  }
  await addAllTables(page)
  await openTab(page, 'Field mapping')
  await expect(zone(page, 'Attributes')).toBeHidden()

  await importSchema(SCHEMA_FILE.replace('Emission DOUBLE', 'Emission DUBBLE'))
  await expect(page.getByRole('alert').filter({ hasText: 'import.schema, line 23' })).toContainText('DUBBLE')
  await importSchema(SCHEMA_FILE)
  await expect(fieldsIn(page, 'Tags')).toHaveText([/^Group\s*= Datang/, /^Region/, /^FactoryNumber/, /^DeviceNumber/])
  await expect(fieldsIn(page, 'Left out')).toHaveText([/^Model/, /^MaintenanceCycle/])
  await expect(fieldsIn(page, 'Measurements')).toHaveText([/^Temperature\s*← Heat\s*FLOAT/, /^Emission\s*DOUBLE/])
  const [schema] = await Promise.all([page.waitForEvent('download'), button(page, 'Export schema').click()])
  expect(await readFile(await schema.path(), 'utf8')).toBe(SCHEMA_FILE)
  await run(page)

  await page.goto(`/connections/${id}?folder=out/sensors`)
  const [written] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: /^Download .*tsfile/ }).click(),
  ])
  const file = info.outputPath('sensors.tsfile')
  await written.saveAs(file)
  expect(JSON.parse(await runPython(READ_TSFILE, { args: [file], python: ensureSeriesClients }))).toEqual({
    name: 'root.db1',
    kinds: [
      ...['group', 'region', 'factorynumber', 'devicenumber'].map((tag) => `${tag} STRING TAG`),
      'temperature FLOAT FIELD',
      'emission DOUBLE FIELD',
    ],
    rows: [
      [1, 'Datang', 'hebei', '1001', '1', 80, 1000],
      [2, 'Datang', 'hebei', '1002', '007', 90, 1200],
      [4, 'Datang', 'hebei', '1001', '1', 80.5, null],
    ],
  })
  await page.goto(`/connections/${id}?folder=out&table=sensors&tab=preview`)
  await expect(page.getByRole('list', { name: 'Devices' }).getByRole('listitem')).toHaveCount(2)
})
