import { expect } from '@playwright/test'
import { ORDERINFO } from './support/arrange.ts'
import { newcomerTest as test } from './support/fixtures.ts'
import {
  button,
  choose,
  chooseFromMenu,
  createAdministrator,
  field,
  finishDialog,
  input,
  openTab,
  row,
  runStatus,
  saveState,
} from './support/screens.ts'

test('a newcomer copies MariaDB into Postgres and submits a version', async ({
  page,
  studio,
  mariadb,
  postgres,
  refusals,
}) => {
  await mariadb.sql(`${ORDERINFO}
    create table customers (id bigint primary key, full_name varchar(200), town varchar(40));
    insert into customers values (1, '<b>Acme</b>', 'Lyon'), (2, '星峰', '西安'), (3, 'Left out', null);
    create view big_orders as select ordercode, amount from orderinfo where amount > 600;
    create table untouched (id int)`)
  await postgres.sql('create table clients (id bigint primary key, name varchar(20), city text)')
  const dialog = page.getByRole('dialog')

  await test.step('the one-time link creates the administrator', () => createAdministrator(page, studio.setupLink))

  await test.step('a wrong password is diagnosed, then the right one connects', async () => {
    const { host, port, user, password, database } = mariadb.connection.options
    await page.getByRole('link', { name: 'New connection' }).click()
    await input(page, 'Name').fill('Shop')
    await input(page, 'Host').fill(host)
    await input(page, 'Port').fill(String(port))
    await input(page, 'User').fill(user)
    await input(page, 'Default database').fill(database)
    await page.getByLabel('Password', { exact: true }).fill('not-the-password')
    refusals.push(422)
    await button(page, 'Test').click()
    await expect(page.getByRole('main').getByRole('alert')).toContainText(/password/i)
    await expect(page.getByRole('main')).not.toContainText('not-the-password')

    await page.getByLabel('Password', { exact: true }).fill(password)
    await button(page, 'Test').click()
    await expect(page.getByRole('main').getByRole('status')).toContainText(/Connected to MariaDB.*Encrypted/)
    await button(page, 'Save').click()
  })

  await test.step('its tables can be browsed and previewed', async () => {
    await button(page, 'orderinfo').click()
    await expect(row(page, 'ordercode')).toContainText(/varchar\(32\).*Primary key.*订单号/)
    await page.getByText('Preview', { exact: true }).click()
    await expect(row(page, 'xingyun').getByRole('cell').nth(5)).toHaveText('empty')
    await expect(row(page, '西安金属').getByRole('cell').nth(5)).toHaveText('NULL')
    await button(page, 'customers').click()
    await expect(page.getByRole('cell', { name: '<b>Acme</b>' })).toBeVisible()
  })

  await test.step('a URL fills in the target connection', async () => {
    await page.getByRole('navigation').getByRole('link', { name: 'Connections' }).click()
    await page.getByRole('link', { name: 'New connection' }).click()
    await input(page, 'Fill in from a URL').fill(postgres.url)
    await button(page, 'Fill in from a URL').click()
    await expect(page.getByRole('radio', { name: 'PostgreSQL' })).toBeChecked()
    await input(page, 'Name').fill('Warehouse')
    await button(page, 'Save').click()
    await expect(button(page, 'clients')).toBeVisible()
  })

  await test.step('a template job is made in a folder', async () => {
    await page.getByRole('navigation').getByRole('link', { name: 'Jobs' }).click()
    await chooseFromMenu(page, 'Resource tree', 'New folder')
    await input(dialog, 'Name').fill('Sales')
    await finishDialog(page)
    await chooseFromMenu(page, 'Sales', 'New template job')
    await input(dialog, 'Name').fill('Orders')
    await expect(dialog.getByRole('combobox', { name: 'Template type' })).toHaveValue('Database sync')
    await finishDialog(page)
    await button(page, 'Run').click()
    await expect(dialog).toContainText('Choose the source connection.')
    await finishDialog(page, 'Close')
  })

  await test.step('source and target are chosen', async () => {
    for (const [side, name, { database }] of [
      ['Source', 'Shop', mariadb],
      ['Target', 'Warehouse', postgres],
    ] as const) {
      const section = page.getByRole('region', { name: side })
      await choose(section.getByRole('combobox', { name: 'Connection' }), name)
      await expect(section.getByRole('combobox', { name: 'Database' })).toHaveValue(database)
    }
    await button(page, 'Next').click()
  })

  await test.step('tables are added, named and filtered', async () => {
    await button(page, 'Add tables').click()
    for (const name of ['orderinfo', 'customers', 'big_orders']) await dialog.getByRole('checkbox', { name }).check()
    await finishDialog(page)
    await input(page, 'Prefix').fill('ods_')
    await expect(input(page, 'Target name of orderinfo')).toHaveValue('ods_orderinfo')
    await input(page, 'Target name of customers').fill('ods_orderinfo')
    await expect(row(page, 'customers')).toContainText('Name clash')
    await input(page, 'Target name of customers').fill('clients')
    await expect(row(page, 'customers')).toContainText('Exists')

    await button(page, 'DDL of ods_orderinfo').click()
    await expect(dialog).toContainText(/create table.*ods_orderinfo.*订单号/is)
    await finishDialog(page, 'Close')

    await button(page, 'Filter and split customers').click()
    await input(dialog, 'Row filter').fill('town is not null')
    await button(dialog, 'Preview').click()
    await expect(dialog).toContainText('2 rows')
    await finishDialog(page)
  })

  await test.step('a new table gets same-name fields, a type and a constant', async () => {
    await button(page, 'Fields of orderinfo').click()
    await expect(page.getByText('Automatic', { exact: true })).toBeVisible()
    await button(page, 'Remove all').click()
    await expect(field(page, 'Source', 'amount')).toContainText('not mapped')
    await button(page, 'Auto-map same names').click()
    await expect(field(page, 'Target', 'amount')).toContainText('from amount')
    await button(page, 'Remove the mapping of createtime').click()

    await button(page, 'Edit field amount').click()
    await input(dialog, 'Target field').fill('quantity')
    await dialog.getByRole('combobox', { name: 'Type' }).fill('numeric(12,1)')
    await finishDialog(page)
    await button(page, 'Add field').click()
    await input(dialog, 'Target field').fill('origin')
    await input(dialog, 'Constant').fill("shop's")
    await finishDialog(page)
    await expect(field(page, 'Target', 'origin')).toContainText("shop's")
  })

  await test.step('an existing table is mapped by picking and by dragging', async () => {
    await button(page, 'customers').click()
    await expect(field(page, 'Target', 'name')).toContainText('not mapped')
    await expect(field(page, 'Target', 'town')).toContainText('Will be added')
    await field(page, 'Source', 'full_name').click()
    await field(page, 'Target', 'name').click()
    await button(page, 'Manual map').click()
    await expect(field(page, 'Target', 'name')).toContainText('from full_name')
    await expect(page.getByRole('region', { name: 'Problems and warnings' })).toContainText(/^name .*longer/)
    await field(page, 'Source', 'town').dragTo(field(page, 'Target', 'city'))
    await expect(field(page, 'Target', 'city')).toContainText('from town')
    await expect(page.getByText('Time zone: Asia/Shanghai')).toBeVisible()
  })

  await test.step('drafts are saved and switched', async () => {
    await openTab(page, 'Sync settings')
    await expect(page.getByRole('radio', { name: /^Append/ })).toBeChecked()
    await expect(saveState(page)).toContainText('Unsaved changes')
    await button(page, 'Save').click()
    await expect(saveState(page)).toHaveText('Draft 2')
    await page.getByRole('radio', { name: /^Overwrite/ }).click()
    await page.keyboard.press('ControlOrMeta+s')
    await expect(saveState(page)).toHaveText('Draft 3')
    await button(page, 'Drafts').click()
    await dialog.getByRole('button', { name: /^Draft 2/ }).click()
    await finishDialog(page, 'Switch to draft 2')
    await expect(page.getByRole('radio', { name: /^Append/ })).toBeChecked()
  })

  await test.step('the run lands every value', async () => {
    await button(page, 'Run').click()
    await expect(runStatus(page)).toHaveText('Succeeded')
    await expect(page.getByRole('log')).toContainText('orderinfo')
    await openTab(page, 'Progress')
    await expect(row(page, 'clients')).toContainText('Done')

    expect(await postgres.sql('select * from ods_orderinfo order by 1')).toEqual([
      ['001', '1000.0', '5000', 'xingyun', '', '2018-12-13 00:00:00+00', "shop's"],
      ['002', '500.0', '1000', '西安金属', null, '2018-12-15 00:00:00+00', "shop's"],
    ])
    expect(await postgres.sql('select * from clients order by 1')).toEqual([
      ['1', '<b>Acme</b>', 'Lyon'],
      ['2', '星峰', '西安'],
    ])
    expect(await postgres.sql('select * from ods_big_orders')).toEqual([['001', '1000']])
    expect(await postgres.sql("select sum(quantity), to_regclass('ods_untouched') from ods_orderinfo")).toEqual([
      ['1500.0', null],
    ])
    await button(page, 'Hide the log').click()
  })

  await test.step('versions are submitted, viewed and switched', async () => {
    await button(page, 'Submit').click()
    await input(dialog, 'Note').fill('First load')
    await finishDialog(page, 'Submit')
    await page.getByRole('radio', { name: /^Overwrite/ }).click()
    await button(page, 'Submit').click()
    await expect(dialog).toContainText('Submit version 2')
    await finishDialog(page, 'Submit')

    await button(page, 'Versions').click()
    await expect(dialog).toContainText('Overwrite')
    await dialog.getByRole('button', { name: /^Version 1 · First load/ }).click()
    await expect(dialog).toContainText('Append')
    await finishDialog(page, 'Switch to version 1')
    await page.reload()
    await expect(saveState(page)).toHaveText('Version 1')
    await expect(page.getByRole('radio', { name: /^Append/ })).toBeChecked()
  })

  await test.step('the run stays listed with its log', async () => {
    await page.getByRole('navigation').getByRole('link', { name: 'Runs' }).click()
    await row(page, 'Succeeded').getByRole('link', { name: 'Orders' }).click()
    await expect(page.getByRole('log')).toContainText('orderinfo')
  })
})
