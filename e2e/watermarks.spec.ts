import { readFile } from 'node:fs/promises'
import { expect } from '@playwright/test'
import { makeSync } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import {
  button,
  choose,
  chooseFromMenu,
  finishDialog,
  input,
  openTab,
  row,
  runStatus,
  untilRunEnds,
} from './support/screens.ts'

test('a filled target is adopted, a range reloaded and the watermark reset', async ({
  page,
  api,
  mariadb,
  postgres,
}) => {
  await mariadb.sql('create table events (id int primary key); insert into events values (10), (20), (30), (40)')
  await postgres.sql('create table events (id int, serial int); insert into events values (null, 30)')
  const stored = async () => (await postgres.sql('select serial from events order by 1')).flat()
  const id = await makeSync(api, mariadb, postgres, { template: 'incremental-sync', source: { allTables: true } })
  const line = row(page.getByRole('table', { name: 'Watermarks' }), 'events')
  await page.goto(`/jobs/${id}?step=cursor`)
  await choose(page.getByRole('combobox', { name: 'Cursor for all tables' }), 'id in 1 table')
  await choose(page.getByRole('combobox', { name: 'Target field of events' }), 'serial')
  await input(page, 'Lookback of events').fill('5')

  await openTab(page, 'Watermarks')
  await expect(line).toContainText(/Everything.*Can adopt.*No index/)
  await button(page, 'Adopt').click()
  await untilRunEnds(page, () => finishDialog(page, 'Adopt'))
  await expect(line).toContainText('30From 25')
  await untilRunEnds(page, () => button(page, 'Run').click())
  await expect(line).toContainText('40From 35')
  expect(await stored()).toEqual(['30', '40'])

  await chooseFromMenu(page, 'events', 'Reload a range')
  await input(page, 'From').fill('15')
  await input(page, 'Through').fill('30')
  await untilRunEnds(page, () => finishDialog(page, 'Reload'))
  expect(await stored()).toEqual(['20', '30', '40'])

  await button(page, 'Reset').click()
  await untilRunEnds(page, () => finishDialog(page, 'Reset'))
  await expect(line).toContainText('None yetEverything')
  await untilRunEnds(page, () => button(page, 'Run').click())
  expect(await stored()).toEqual(['10', '20', '30', '40'])
  await openTab(page, 'Runs')
  await expect(page.getByRole('table', { name: 'Runs' })).toContainText(/Sync.*Reset.*Reload.*Sync.*Adopt/)
})

test('rejected rows are downloaded, and retried once they fit', async ({ page, api, mariadb, postgres }) => {
  await mariadb.sql(
    "create table towns (id int primary key, name text); insert into towns values (1, 'Reykjavik'), (5000, 'Oslo')",
  )
  await postgres.sql('create table towns (id int primary key, name varchar(4))')
  const id = await makeSync(api, mariadb, postgres, {
    template: 'incremental-sync',
    source: { allTables: true, cursor: 'id' },
  })
  await page.goto(`/jobs/${id}?step=general`)
  await input(page, 'Percent of the rows read').pressSequentially('50.5')
  await untilRunEnds(page, () => button(page, 'Run').click())
  await expect(runStatus(page)).toHaveText('Succeeded')
  expect((await api.getJob({ params: { id } })).document.settings.errorLimit).toEqual({ rows: 0, ratio: 0.505 })
  await openTab(page, 'Watermarks')
  await expect(row(page, 'towns')).toContainText('1 rejected')

  await page.getByRole('link', { name: 'Open the run on its own page' }).click()
  await expect(page).toHaveURL(/\/runs\//)
  await openTab(page, 'Rejected rows')
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download' }).click(),
  ])
  expect(JSON.parse(await readFile(await download.path(), 'utf8'))).toMatchObject({
    key: 'id=1',
    values: { name: 'Reykjavik' },
  })

  await postgres.sql('alter table towns alter name type text')
  await button(page, 'Retry rejected rows').click()
  await untilRunEnds(page, () => finishDialog(page, 'Retry'))
  expect(await postgres.sql('select name from towns order by id')).toEqual([['Reykjavik'], ['Oslo']])
})
