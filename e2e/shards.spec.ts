import { expect } from '@playwright/test'
import { connect, makeSync } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, choose, field, finishDialog, input, openTab, row, runStatus, untilRunEnds } from './support/screens.ts'

test('two shards and a pattern merge into one table, and each is verified alone', async ({
  page,
  api,
  mariadb,
  postgres,
  databaseOn,
}) => {
  const west = await databaseOn('mariadb')
  const orders = (name: string, item: string) =>
    `create table ${name} (id int primary key, item text); insert into ${name} values (1, '${item}');`
  await mariadb.sql(orders('orders_1', 'tea') + orders('orders_2', 'rice') + orders('refunds', 'none'))
  await west.sql(orders('orders_1', 'salt'))
  const { name: westName } = await api.getConnection({ params: { id: await connect(api, west) } })
  const stored = () => postgres.sql('select origin, id, item from orders order by 1, 2')
  const merged = [
    ['east.orders_1', '1', 'tea'],
    ['east.orders_2', '1', 'rice'],
    ['west.orders_1', '1', 'salt'],
  ]
  const dialog = page.getByRole('dialog')
  await page.goto(`/jobs/${await makeSync(api, mariadb, postgres)}`)

  await button(page, 'Add shard').click()
  const shard = page.getByRole('group', { name: 'Shard 2' })
  await choose(shard.getByRole('combobox', { name: 'Connection' }), westName)
  await input(shard, 'Shard name').fill('west')
  await input(page, 'Shard name of the source above').fill('east')
  await input(page, 'Shard column').fill('origin')
  await openTab(page, 'Table mapping')
  await button(page, 'Add pattern').click()
  await input(dialog, 'Name').fill('orders')
  await input(dialog, 'Pattern').fill('orders_*')
  await expect(dialog.getByRole('listitem')).toHaveText(['orders_1', 'orders_2'])
  await finishDialog(page)
  await openTab(page, 'Field mapping')
  await expect(field(page, 'Target', 'origin')).toContainText('Shard column')
  await button(page, 'Auto-map same names').click()
  await untilRunEnds(page, () => button(page, 'Run').click())
  expect(await stored()).toEqual(merged)

  await postgres.sql(
    "update orders set item = 'sand' where item = 'salt'; insert into orders (origin, id) values ('west.orders_1', 9)",
  )
  await untilRunEnds(page, () => button(page, 'Verify').click())
  await expect(row(page, 'east.orders_2')).toContainText('Equal')
  await row(page, 'Differs').getByRole('button').click()
  await dialog.getByRole('button', { name: /^Different/ }).click()
  await expect(dialog.locator('mark')).toHaveText(['salt', 'sand'])
  await button(dialog, 'Repair this table').click()
  await untilRunEnds(page, () => finishDialog(page, 'Repair'))
  await expect(runStatus(page)).toHaveText('Differences found')
  expect(await stored()).toEqual([...merged, ['west.orders_1', '9', null]])

  await button(page, 'Repair').click()
  await expect(button(dialog, 'Repair')).toBeDisabled()
  await dialog.getByRole('checkbox', { name: 'Also delete extra rows' }).check()
  await untilRunEnds(page, () => finishDialog(page, 'Repair and delete'))
  await expect(runStatus(page)).toHaveText('Succeeded')
  expect(await stored()).toEqual(merged)
})
