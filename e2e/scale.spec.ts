import { say } from '@penstock/core'
import { expect } from '@playwright/test'
import { makeSync } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, field, finishDialog, input, openTab, row, runStatus, saveState } from './support/screens.ts'

/** Smoothness is checked by how little is drawn, which does not depend on the machine. */
const FEW_ROWS = 60

test('5,000 tables are picked and matched against 5,000 targets', async ({ page, api, postgres }) => {
  await postgres.sql(`
    set synchronous_commit = off;
    do $$ begin for n in 1..5000 loop
      execute format('create table t%s (id int, updated_at date)', lpad(n::text, 4, '0'));
      if n % 500 = 0 then commit; end if;
    end loop; end $$`)
  const id = await makeSync(api, postgres, postgres, { template: 'incremental-sync' })
  const dialog = page.getByRole('dialog')
  const tally = page.getByRole('tabpanel').getByRole('status')
  await page.goto(`/jobs/${id}?step=tables`)

  await button(page, 'Add tables').click()
  await expect(dialog.getByRole('status')).toHaveText('0 of 5,000 selected')
  expect(await dialog.getByRole('listitem').count()).toBeLessThan(FEW_ROWS)
  await dialog.getByRole('searchbox').fill('T49')
  await dialog.getByRole('checkbox', { name: 'Select the 100 that match' }).check()
  await expect(dialog.getByRole('status')).toHaveText('100 of 5,000 selected')
  await dialog.getByRole('searchbox').clear()
  await dialog.getByRole('checkbox', { name: 'Select all' }).click()
  await finishDialog(page)
  await expect(tally).toHaveText('5,000 tables, 0 to be created')
  expect(await page.getByRole('row').count()).toBeLessThan(FEW_ROWS)

  await input(page, 'Prefix').fill('x'.repeat(60))
  await expect(tally).toHaveText('5,000 tables, 5,000 to be created')
  await page.getByRole('tabpanel').getByRole('searchbox').fill('t5000')
  await expect(row(page, 't5000')).toContainText(/Becomes x{54}_[0-9a-f]{8}/)

  await button(page, 'Add tables').click()
  await dialog.getByRole('switch', { name: 'Whole database' }).check()
  await finishDialog(page)
  await button(page, 'Save').click()
  await expect(saveState(page)).toHaveText('Draft 2')
  expect((await api.getJob({ params: { id } })).document.nodes[0]).toMatchObject({ allTables: true, tables: [] })

  await button(page, 'Remove t5000').click()
  await expect(tally).toHaveText('4,999 tables, 4,999 to be created')

  await openTab(page, 'Cursor')
  await button(page, 'Use suggestions').click()
  await expect(tally).toHaveText('Cursor chosen for 4,999 of 4,999 tables')
  expect(await page.getByRole('row').count()).toBeLessThan(FEW_ROWS)
})

test('300 columns are mapped, with a drag across the whole list', async ({ page, api, mariadb, postgres }) => {
  const numbers = Array.from({ length: 300 }, (_, index) => index + 1)
  await mariadb.sql(
    `create table wide (${numbers.map((n) => `c${n} int`).join()}); insert into wide values (${numbers.join()})`,
  )
  await page.goto(`/jobs/${await makeSync(api, mariadb, postgres, { source: { allTables: true } })}?step=fields`)
  await button(page, 'Auto-map same names').click()
  await expect(page.getByText('300 fields mapped.')).toBeVisible()
  expect(await page.getByRole('list', { name: 'Target fields' }).getByRole('listitem').count()).toBeLessThan(FEW_ROWS)

  // Holding a dragged field below the list scrolls it.
  await field(page, 'Source', 'c2').hover()
  await page.mouse.down()
  await page.mouse.move(1_000, 715, { steps: 3 })
  await expect(page.getByText('Drop here to add it')).toBeInViewport({ ratio: 1 })
  await field(page, 'Target', 'c298').hover()
  await page.mouse.up()
  await expect(field(page, 'Target', 'c298').getByText('from c2', { exact: true })).toBeAttached()

  await page.getByRole('searchbox', { name: 'Search source fields' }).fill('c300')
  await page.getByRole('searchbox', { name: 'Search target fields' }).fill('c150')
  await field(page, 'Source', 'c300').getByRole('button').press('Enter')
  await field(page, 'Target', 'c150').getByRole('button').first().press('Enter')
  await button(page, 'Manual map').press('Enter')
  await button(page, 'Run').click()
  await expect(runStatus(page)).toHaveText('Succeeded')
  expect(await postgres.sql('select c1, c150, c298, c300 from wide')).toEqual([['1', '300', '2', '300']])
})

test('a log of 100,000 lines is read to its end and filtered', async ({ page, api, mariadb, postgres }) => {
  await mariadb.sql('create table one (id int)')
  const id = await makeSync(api, mariadb, postgres, { source: { allTables: true } })
  const run = await api.startRun({ params: { id } })
  await expect.poll(async () => (await api.getRun({ params: run })).status).toBe('succeeded')
  const finished = await api.getRun({ params: run })

  // No quick run logs this much, so the page is served a longer log than the real one.
  const logLines = 100_000
  await page.route(
    ({ pathname }) => pathname === `/api/v1/runs/${run.id}`,
    (route) => route.fulfill({ json: { ...finished, logLines } }),
  )
  await page.route('**/logs?*', (route) => {
    const query = new URL(route.request().url()).searchParams
    const after = Number(query.get('after'))
    const lines = Array.from({ length: Math.min(Number(query.get('limit')), logLines - after) }, (_, index) => {
      const seq = after + index + 1
      return {
        seq,
        time: run.queuedAt,
        level: seq === 54_321 ? 'error' : 'info',
        message: say(`Line ${seq}.`, `第 ${seq} 行。`),
      }
    })
    return route.fulfill({ json: { lines, more: after + lines.length < logLines } })
  })
  await page.goto(`/runs/${run.id}`)
  const log = page.getByRole('log')
  await expect(log.getByText('Line 100000.')).toBeInViewport()
  expect(await log.locator('time').count()).toBeLessThan(FEW_ROWS)
  await log.press('Home')
  await expect(log.getByText('Line 1.')).toBeInViewport()
  await button(page, 'Jump to the end').click()
  await expect(log.getByText('Line 100000.')).toBeInViewport()
  await page.getByRole('switch', { name: 'Errors only' }).check()
  await expect(log).toHaveText(/^[\d:]+ERRORLine 54321\.$/)
})
