import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import type { Client } from '@penstock/studio/client'
import { expect } from '@playwright/test'
import { connect, makeJob } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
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

/** `编号;厂商;金额`, then `007;西安金属;1,5` and `8;星峰;20,25`, in GBK. */
const SUPPLIERS = Buffer.concat(
  [
    'b1e0bac5 3b b3a7c9cc 3b bdf0b6ee 0d0a',
    '303037 3b cef7b0b2bdf0caf4 3b 312c35 0d0a',
    '38 3b d0c7b7e5 3b 32302c3235 0d0a',
  ].map((line) => Buffer.from(line.replaceAll(' ', ''), 'hex')),
)

function connectToFolder(api: Client): Promise<string> {
  return connect(api, { database: 'Files', connection: { connector: 'file', options: { path: randomUUID() } } })
}

test('an uploaded GBK file is inferred, corrected, loaded, then exported and downloaded', async ({
  page,
  api,
  postgres,
}) => {
  const dialog = page.getByRole('dialog')
  const database = await connect(api, postgres)
  const upload = () =>
    page.getByLabel('Files to upload').setInputFiles({ name: '厂商.csv', mimeType: 'text/csv', buffer: SUPPLIERS })

  const files = await test.step('a connection is made and the file is uploaded', async () => {
    await page.goto('/connections/new')
    await page.getByRole('radio', { name: 'Local files' }).click()
    await input(page, 'Name').fill('Supplier files')
    await input(page, 'Folder').fill('suppliers')
    await button(page, 'Save').click()
    await expect(page.getByText('No files here')).toBeVisible()
    await upload()
    await expect(row(page, '厂商.csv')).toContainText(`${SUPPLIERS.length} B`)
    await upload()
    await expect(dialog).toContainText('Replace 厂商.csv?')
    await finishDialog(page, 'Replace')
    return new URL(page.url()).pathname.split('/').at(-1)!
  })

  await test.step('its encoding is put right, and a type overridden', async () => {
    await page.goto(
      `/jobs/${await makeJob(api, { source: { connection: files }, sink: { connection: database } })}?step=tables`,
    )
    await expect(button(page, 'Add query')).toBeHidden()
    await button(page, 'Add tables').click()
    await dialog.getByRole('checkbox', { name: 'Select all' }).check()
    await finishDialog(page)
    await button(page, 'Read settings of all tables').click()
    await input(dialog, 'Encoding').fill('GB18030')
    await expect(row(dialog, '007')).toContainText('西安金属')
    await finishDialog(page, 'Cancel')
    await button(page, 'Cannot be read').click()
    await expect(dialog.getByRole('alert')).toContainText('UTF-8')
    await input(dialog, 'Encoding').fill('GBK')
    await expect(dialog.getByRole('region', { name: 'What was inferred' })).toContainText(/;|semicolon/)
    await expect(row(dialog, '007')).toContainText('西安金属')
    await expect(select(dialog, 'Type of 编号')).toHaveAttribute('placeholder', 'text')

    await select(dialog, 'Type of 厂商').fill('date')
    await expect(dialog).toContainText('2 rows would be rejected')
    await select(dialog, 'Type of 厂商').clear()
    await select(dialog, 'Type of 金额').fill('decimal(10,3)')
    await expect(row(dialog, '007')).toContainText('1.500')
    await finishDialog(page)
    await expect(button(page, 'Cannot be read')).toBeHidden()

    await untilRunEnds(page, () => button(page, 'Run').click())
    await expect(runStatus(page)).toHaveText('Succeeded')
    expect(await postgres.sql('select * from 厂商 order by 1')).toEqual([
      ['007', '西安金属', '1.500'],
      ['8', '星峰', '20.250'],
    ])
  })

  await test.step('the table is exported, downloaded and deleted', async () => {
    const id = await makeJob(api, { source: { connection: database, allTables: true }, sink: { connection: files } })
    await page.goto(`/jobs/${id}`)
    await select(page, 'Folder').fill('out')
    await openTab(page, 'Table mapping')
    await button(page, 'Storage of all tables').click()
    await choose(select(dialog, 'Format'), 'CSV')
    await input(dialog, 'Separator').fill('|')
    await finishDialog(page)
    await untilRunEnds(page, () => button(page, 'Run').click())

    await page.goto(`/connections/${files}`)
    const list = page.getByRole('table', { name: 'Files' })
    await button(list, 'out').click()
    await button(list, '厂商').click()
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      list.getByRole('link', { name: /^Download/ }).click(),
    ])
    expect((await readFile(await download.path(), 'utf8')).trim().split(/\r?\n/)).toEqual([
      '编号|厂商|金额',
      '007|西安金属|1.500',
      '8|星峰|20.250',
    ])
    await button(list, `Delete ${download.suggestedFilename()}`).click()
    await finishDialog(page, 'Delete')
    await expect(page.getByText('No files here')).toBeVisible()
  })
})

test('a pattern is a table, and only its new files are loaded', async ({ page, api, postgres }) => {
  const dialog = page.getByRole('dialog')
  const id = await connectToFolder(api)
  const add = (name: string, value: number) =>
    api.uploadFile({ params: { id }, query: { folder: 'sales', name }, file: new Blob([`n\n${value}\n`]) })
  const run = () => untilRunEnds(page, () => button(page, 'Run').click())
  const loaded = async () => (await postgres.sql('select n from sales order by 1')).flat()
  await add('2024-01.csv', 1)
  await add('2023-12.csv', 99)
  await postgres.sql('create table sales (n bigint)')

  await page.goto(
    `/jobs/${await makeJob(api, { source: { connection: id }, sink: { connection: await connect(api, postgres) } })}?step=tables`,
  )
  await button(page, 'Add by path').click()
  await input(dialog, 'File, folder or pattern').fill('sales/2024-*.csv')
  await expect(input(dialog, 'Table name')).toHaveValue('sales')
  await expect(dialog.getByRole('cell')).toHaveText(['1'])
  await finishDialog(page)
  await openTab(page, 'Sync settings')
  await page.getByRole('switch', { name: 'Only new files' }).check()
  await button(page, 'Take present files as loaded').click()
  await untilRunEnds(page, () => finishDialog(page))
  for (const month of [2, 3]) {
    await add(`2024-0${month}.csv`, month)
    await run()
  }
  expect(await loaded()).toEqual(['2', '3'])

  await button(page, 'Forget loaded files').click()
  await untilRunEnds(page, () => finishDialog(page))
  await run()
  expect(await loaded()).toEqual(['1', '2', '2', '3', '3'])
})

test('the studio’s own data is out of reach of tests, previews and runs', async ({ page, api, postgres, refusals }) => {
  refusals.push(403, 422)
  const refused = 'outside the folders that the studio may use'
  const id = await connect(api, { database: 'Above', connection: { connector: 'file', options: { path: '..' } } })
  await expect(api.testConnection({ params: { id } })).rejects.toThrow(refused)
  await page.goto(`/connections/${id}`)
  await expect(page.getByRole('alert').filter({ hasText: refused })).toBeVisible()

  const table = { name: 'log', options: { path: 'postgres.log', format: 'text' } }
  await expect(api.previewTable({ params: { id }, body: { table } })).rejects.toThrow(refused)
  const job = await makeJob(api, {
    source: { connection: id, tables: [table] },
    sink: { connection: await connect(api, postgres) },
  })
  await page.goto(`/runs/${(await api.startRun({ params: { id: job } })).id}`)
  await expect(page.getByRole('alert').filter({ hasText: refused })).toBeVisible()
})
