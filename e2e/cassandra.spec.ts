import { randomUUID } from 'node:crypto'
import { scratchCassandra, skipReason, type ScratchCassandra } from '@penstock/testing'
import { expect, type Locator, type Page } from '@playwright/test'
import { connect } from './support/arrange.ts'
import { test as base } from './support/fixtures.ts'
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

const test = base.extend<{ cassandra: ScratchCassandra }>({
  cassandra: [
    async ({ context }, use, info) => {
      const unavailable = await skipReason(['cassandra', 'cassandra-client'])
      base.skip(Boolean(unavailable), unavailable)
      const cassandra = await scratchCassandra()
      await use(cassandra)
      if (info.status === 'passed') await Promise.all(context.pages().map((page) => page.close()))
      await cassandra.drop()
    },
    { timeout: 600_000 },
  ],
})

const zone = (page: Page, name: string): Locator => page.getByRole('region', { name, exact: true })

async function newJob(page: Page): Promise<void> {
  await page.goto('/jobs')
  await button(page, 'New template job').first().click()
  await input(page.getByRole('dialog'), 'Name').fill(`Cassandra ${randomUUID().slice(0, 4)}`)
  await finishDialog(page)
}

async function addAllTables(page: Page): Promise<void> {
  await openTab(page, 'Table mapping')
  await button(page, 'Add tables').click()
  await page.getByRole('checkbox', { name: 'Select all' }).check()
  await finishDialog(page)
}

async function type(within: Locator, label: string, ...items: string[]): Promise<void> {
  for (const item of items) {
    await within.getByLabel(label, { exact: true }).first().fill(item)
    await within.page().keyboard.press('Enter')
  }
}

async function run(page: Page): Promise<void> {
  await untilRunEnds(page, () => button(page, 'Run').click())
  await expect(runStatus(page)).toHaveText('Succeeded')
}

test('the wizard writes to Cassandra by chosen keys, and reads it back with options', async ({
  page,
  api,
  postgres,
  mariadb,
  cassandra,
}) => {
  const dialog = page.getByRole('dialog')
  await postgres.sql(`create table visits (site text, day date, hits int);
                      insert into visits values ('a', '2024-01-01', 5), ('a', '2024-01-02', 70), ('b', '2024-01-01', null)`)
  const [source, target] = await Promise.all(
    [postgres, mariadb].map(async (end) => api.getConnection({ params: { id: await connect(api, end) } })),
  )
  await newJob(page)
  await choose(select(zone(page, 'Source'), 'Connection'), source!.name)
  await button(zone(page, 'Target'), 'New connection').click()
  await input(dialog, 'Fill in from a URL').fill(cassandra.url)
  await button(dialog, 'Fill in from a URL').click()
  await button(dialog, 'Test').click()
  await expect(dialog).toContainText('Connected to Cassandra 5')
  await finishDialog(page, 'Save')
  await expect(select(zone(page, 'Target'), 'Keyspace')).toHaveValue(cassandra.keyspace)
  await addAllTables(page)
  await button(page, 'Storage of visits').click()
  await expect(dialog).toContainText('A Cassandra table needs a key')
  await type(dialog, 'Partition key', 'site')
  await type(dialog, 'Clustering key', 'day DESC')
  await expect(dialog).not.toContainText('needs a key')
  await finishDialog(page)
  await expect(row(page, 'visits')).toContainText('Partition key · Clustering key')
  await run(page)
  expect(await cassandra.cql("SELECT day, hits FROM visits WHERE site = 'a'")).toEqual([
    ['2024-01-02', '70'],
    ['2024-01-01', '5'],
  ])

  await newJob(page)
  await choose(select(zone(page, 'Source'), 'Connection'), cassandra.keyspace)
  await choose(select(zone(page, 'Target'), 'Connection'), target!.name)
  await addAllTables(page)
  await button(page, 'Filter and split visits').click()
  await input(dialog, 'Row filter').fill('hits > 9')
  await type(dialog, 'Columns', 'Day', 'hits')
  await choose(select(dialog, 'Allow filtering'), 'Yes')
  await button(dialog, 'Preview').click()
  await expect(dialog).toContainText('2024-01-02')
  await finishDialog(page)
  await run(page)
  expect(await mariadb.sql('select * from visits')).toEqual([['2024-01-02', '70']])
})
