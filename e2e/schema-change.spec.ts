import { expect } from '@playwright/test'
import { makeSync } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, choose, finishDialog, input, openTab, row, runStatus, untilRunEnds } from './support/screens.ts'

test('a schema change stops its table until it is accepted', async ({ page, api, mariadb, postgres }) => {
  await mariadb.sql('create table items (id int primary key); insert into items values (1)')
  await postgres.sql('create table counts (n int)')
  const id = await makeSync(api, mariadb, postgres, { source: { allTables: true }, sink: { mode: 'upsert' } })
  await page.goto(`/jobs/${id}?step=sync`)
  await choose(page.getByRole('combobox', { name: 'When the source’s columns change' }), 'Stop and ask')
  await button(page.getByRole('group', { name: 'SQL after' }), 'Add statement').click()
  await input(page, 'One statement').fill('insert into counts select count(*) from @table')
  await finishDialog(page)
  await openTab(page, 'General settings')
  await page.getByRole('switch', { name: 'Verify after runs' }).check()
  await untilRunEnds(page, () => button(page, 'Run').click())
  await expect(page.getByText('Source and target agree: 1 row compared.')).toBeVisible()

  await mariadb.sql("alter table items add colour text; insert into items values (2, 'red')")
  await untilRunEnds(page, () => button(page, 'Run').click())
  await expect(runStatus(page)).toHaveText('Schema changed')
  await expect(row(page, 'items')).toContainText('colour')
  expect(await postgres.sql('select * from items')).toEqual([['1']])

  await button(page, 'Accept and run').click()
  await untilRunEnds(page, () => finishDialog(page, 'Run'))
  await expect(runStatus(page)).toHaveText('Succeeded')
  await openTab(page, 'Schema changes')
  await expect(row(page, 'items')).toContainText('colour')
  expect(await postgres.sql('select * from items order by 1')).toEqual([
    ['1', null],
    ['2', 'red'],
  ])
  expect(await postgres.sql('select n from counts order by 1')).toEqual([['1'], ['2']])
})
