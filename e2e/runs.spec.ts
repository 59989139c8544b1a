import { wecomStandIn } from '@penstock/testing'
import { expect } from '@playwright/test'
import { makeSync } from './support/arrange.ts'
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

test('Stop leaves an unfinished table untouched, and the next run goes on from there', async ({
  page,
  api,
  postgres,
  mariadb,
}) => {
  await postgres.sql(`
    create table quick as select 1 as id;
    create table gate as select 600 as seconds;
    create view slow as select 2 as id from gate, pg_sleep(seconds)`)
  const id = await makeSync(api, postgres, mariadb, {
    source: { tables: [{ name: 'quick' }, { name: 'slow' }] },
    settings: { parallelism: 2 },
  })
  await page.goto(`/jobs/${id}`)
  await button(page, 'Run').click()
  await openTab(page, 'Progress')
  await expect(row(page, 'quick')).toContainText('Done')
  await expect(row(page, 'slow')).toContainText('Running')
  await button(page, 'Stop').click()
  await expect(runStatus(page)).toHaveText('Stopped')
  expect(await mariadb.sql("show tables like 'slow'")).toEqual([])

  await postgres.sql('update gate set seconds = 0')
  await button(page, 'Run').click()
  await expect(runStatus(page)).toHaveText('Succeeded')
  await expect(row(page, 'quick')).toContainText('Skipped')
  expect(await mariadb.sql('select * from quick union all select * from slow')).toEqual([['1'], ['2']])

  await button(page, 'Run everything again').click()
  await finishDialog(page, 'Run')
  await expect(row(page, 'quick')).toContainText('Done')
  await expect(runStatus(page)).toHaveText('Succeeded')
  expect(await mariadb.sql('select count(*) from quick')).toEqual([['2']])
})

test('a rejected row is explained, and rounding lets it through', async ({ page, api, mariadb, postgres }) => {
  await mariadb.sql(
    'create table prices (id int primary key, price decimal(8,3)); insert into prices values (1, 1.5), (2, 2.126)',
  )
  await postgres.sql('create table prices (id int primary key, price numeric(8,2))')
  await page.goto(`/jobs/${await makeSync(api, mariadb, postgres, { source: { allTables: true } })}?step=fields`)
  await button(page, 'Run').click()
  await expect(runStatus(page)).toHaveText('Failed')
  await expect(page.getByRole('region', { name: 'Latest run' }).getByRole('alert')).toContainText('price')
  await page.getByRole('switch', { name: 'Errors only' }).check()
  await expect(page.getByRole('log')).toContainText('ERROR')
  await expect(page.getByRole('log')).not.toContainText('INFO')
  await openTab(page, 'Rejected rows')
  await button(row(page, 'id=2'), 'Show the whole row').click()
  await expect(page.getByRole('dialog')).toContainText('2.126')
  await finishDialog(page, 'Close')
  expect(await postgres.sql('select * from prices')).toEqual([])

  await button(page, 'Edit field price').click()
  await page.getByRole('switch', { name: 'Round to fit' }).check()
  await finishDialog(page)
  await button(page, 'Run').click()
  await expect(runStatus(page)).toHaveText('Succeeded')
  expect(await postgres.sql('select price from prices order by id')).toEqual([['1.50'], ['2.13']])
})

test('a custom query is upserted by a chosen key into a new schema', async ({ page, api, mariadb, postgres }) => {
  await mariadb.sql(
    "create table sales (town varchar(20), amount int); insert into sales values ('Lyon', 1), ('Lyon', 2)",
  )
  const dialog = page.getByRole('dialog')
  await page.goto(`/jobs/${await makeSync(api, mariadb, postgres)}`)
  await page.getByRole('combobox', { name: 'Schema' }).fill('marts')
  await expect(page.getByText('This schema is new.')).toBeVisible()
  await openTab(page, 'Table mapping')
  await button(page, 'Add query').click()
  await input(dialog, 'Name').fill('totals')
  await input(dialog, 'SQL query').fill('select town, sum(amount) as total from sales group by town')
  await button(dialog, 'Preview').click()
  await expect(row(dialog, 'Lyon')).toContainText('3')
  await finishDialog(page)

  await openTab(page, 'Sync settings')
  await page.getByRole('radio', { name: /^Upsert/ }).click()
  await expect(row(page, 'totals')).toContainText('No key')
  await button(page, 'Keys of totals').click()
  await choose(dialog.getByRole('combobox', { name: 'Keys' }), 'town')
  await page.keyboard.press('Tab')
  await finishDialog(page)
  await button(page, 'Run').click()
  await expect(runStatus(page)).toHaveText('Succeeded')

  await mariadb.sql("insert into sales values ('Lyon', 4), ('Oslo', 5)")
  await button(page, 'Run').click()
  await expect
    .poll(() => postgres.sql('select * from marts.totals order by 1'))
    .toEqual([
      ['Lyon', '7'],
      ['Oslo', '5'],
    ])
  await expect(runStatus(page)).toHaveText('Succeeded')
})

test('an alert leads to a failed run, whose failed table is run again alone', async ({
  page,
  api,
  postgres,
  databaseOn,
}) => {
  const [target, robot] = await Promise.all([databaseOn('postgres'), wecomStandIn()])
  await postgres.sql('create table good as select 1 as id; create table bad as select 2 as id')
  await target.sql('create table bad (id int constraint small check (id < 2))')
  const params = { id: await makeSync(api, postgres, target, { source: { allTables: true } }) }
  await api.submitVersion({ params, body: { baseRevision: 1 } })
  const { name } = await api.getJob({ params })
  const dialog = page.getByRole('dialog')

  await page.goto('/alerts')
  await button(page, 'New channel').click()
  await input(dialog, 'Name').fill('On call')
  await input(dialog, 'Webhook URL').fill(robot.url)
  await button(dialog, 'Save').click()
  await select(dialog, 'Job').fill(name)
  await page.getByRole('option', { name }).click()
  await finishDialog(page, 'Save')
  await button(row(page, 'On call'), 'Send a test').click()
  await expect(page.getByText('A test was sent to On call')).toBeVisible()

  await api.startRun({ params, body: { version: 1 } })
  await expect.poll(() => robot.messages[1]?.content, { timeout: 30_000 }).toContain(`Job "${name}" failed`)
  await page.goto(robot.messages[1]!.content.split('\n').at(-1)!)
  await page.getByRole('searchbox', { name: 'Search the log' }).fill('SMALL')
  await expect(page.getByRole('log').locator('mark').first()).toHaveText('small')
  await expect(page.getByRole('log')).not.toContainText('good')
  await openTab(page, 'Timeline')
  await expect(row(page, 'bad')).toContainText('Failed')

  await target.sql('alter table bad drop constraint small')
  await untilRunEnds(page, () => button(page, 'Rerun failed tables').click())
  expect(await target.sql('table good union all table bad')).toEqual([['1'], ['2']])
  await expect.poll(() => robot.messages[2]?.content).toContain('has recovered')
  await robot.close()

  await page.goto(`/runs?job=${params.id}`)
  await expect(row(page, name)).toHaveCount(2)
  await choose(select(page, 'Trigger'), 'Rerun')
  await expect(page).toHaveURL(/trigger=rerun/)
  await expect(row(page, name)).toHaveText([/^Succeeded/])
})
