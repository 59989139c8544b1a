import { randomUUID } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import type { JobDocumentInput } from '@penstock/core'
import type { Client } from '@penstock/studio/client'
import { wecomStandIn, type ScratchDatabase } from '@penstock/testing'
import { expect, type Locator, type Page } from '@playwright/test'
import { connect } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, choose, field, input, openTab, select } from './support/screens.ts'

type Node = JobDocumentInput['nodes'][number]

const ENDLESS = 'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) AS n FROM r'

/** Opens the first of `nodes`, which reads the orders and feeds the rest. */
async function openAfterOrders(page: Page, api: Client, from: ScratchDatabase, ...nodes: Node[]): Promise<string> {
  await from.sql(`
    create table orders (id bigint, \`unit price\` decimal(20, 2), buyer varchar(20));
    insert into orders values (9007199254740993, 123456789012345678.91, 'ann'), (2, 0.10, null), (3, 5, 'ann')`)
  const connection = await connect(api, from)
  const first = nodes[0]!.id
  const document: JobDocumentInput = {
    nodes: [{ id: 'orders', kind: 'source', connection, tables: [{ name: 'orders' }] }, ...nodes],
    edges: nodes.map(({ id }) => ({ from: id === first ? 'orders' : first, to: id })),
  }
  const { id } = await api.createJob({ body: { name: `Job ${randomUUID()}`, document } })
  await page.goto(`/jobs/${id}?node=${first}`)
  return connection
}

const rowsAt = (page: Page, port: string): Locator => page.getByRole('table', { name: port, exact: true })

test('SQL is completed and checked, and previews show real values without writing or sending', async ({
  page,
  api,
  mariadb,
  postgres,
}) => {
  const robot = await wecomStandIn()
  await openAfterOrders(
    page,
    api,
    mariadb,
    { id: 'price', kind: 'transform', transform: 'compute' },
    { id: 'warehouse', kind: 'sink', connection: await connect(api, postgres) },
    { id: 'group', kind: 'sink', connection: await connect(api, { database: 'Robot', ...robot }) },
  )
  const expression = input(page, 'Expression')
  const underlined = page.locator('.cm-lintRange-error')
  await expect(rowsAt(page, 'Input')).toContainText('9007199254740993')

  await input(page, 'Name').fill('doubled')
  await expression.fill('1 + prize')
  await expect(underlined).toHaveText('prize')
  await underlined.hover()
  await expect(page.locator('.cm-diagnostic')).toContainText('prize')

  await expression.fill('')
  await expression.pressSequentially('2 * uni')
  await page.getByRole('option', { name: 'unit price' }).click()
  await expect(expression).toHaveText('2 * "unit price"')
  await expect(underlined).toHaveCount(0)
  await expect(rowsAt(page, 'Output')).toContainText('246913578024691357.82')
  const headings = rowsAt(page, 'Output').getByRole('columnheader')
  await expect(headings.filter({ hasText: 'New' })).toContainText('doubled')
  await expect(headings.filter({ hasText: 'buyer' })).toContainText(/1 distinct\s*1 null/)

  await button(page, 'Nodes after this one').click()
  await page.getByRole('menuitem', { name: 'warehouse' }).click()
  await expect(input(page, 'Target table')).toHaveValue('orders')
  await choose(select(page, 'Go to column'), 'doubled')
  await expect(rowsAt(page, 'As the target would hold it')).toContainText('246913578024691357.82')
  await openTab(page, 'Field mapping')
  await expect(field(page, 'Target', 'doubled')).toBeVisible()

  await button(page, 'Back to price').click()
  await button(page, 'Nodes after this one').click()
  await page.getByRole('menuitem', { name: 'group' }).click()
  await expect(page.getByRole('article')).toContainText('246913578024691357.82')

  expect(await postgres.sql(`select count(*) from pg_tables where schemaname !~ '^(pg_|information_)'`)).toEqual([
    ['0'],
  ])
  expect(robot.codes).toEqual([])
  await robot.close()
})

test('SQL cannot read a file, and a runaway preview is stopped while the studio answers', async ({
  page,
  api,
  mariadb,
}, info) => {
  const connection = await openAfterOrders(page, api, mariadb, { id: 'free', kind: 'transform', transform: 'sql' })
  const query = input(page, 'Query')
  const preview = page.getByRole('region', { name: 'Preview' })
  const file = info.outputPath('private.csv')
  await writeFile(file, 'word\ncanary\n')

  await query.fill(`SELECT * FROM read_csv('${file}')`)
  await expect(page.locator('.cm-lintRange-error').first()).toContainText('read_csv')
  await expect(preview).toContainText('read_csv')
  await expect(preview).not.toContainText('canary')

  const asked = page.waitForRequest((request) => request.url().endsWith('/node-previews'))
  await query.fill(ENDLESS)
  const runaway = await asked
  expect(await api.listTables({ params: { id: connection } })).toMatchObject([{ name: 'orders' }])
  await button(preview, 'Stop').click()
  await expect(preview).toContainText('Out of date')
  await expect.poll(() => runaway.failure()?.errorText).toBe('net::ERR_ABORTED')

  await query.fill('SELECT sum("unit price") AS total FROM orders')
  await expect(rowsAt(page, 'Output')).toContainText('123456789012345684.01')
})
