import { expect } from '@playwright/test'
import { makeSync, ORDERINFO } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, finishDialog, input, openTab, row, runStatus, untilRunEnds } from './support/screens.ts'

test('a parameter is previewed, used in a filter, given to one run and kept for its repeat', async ({
  page,
  api,
  mariadb,
  postgres,
}) => {
  const dialog = page.getByRole('dialog')
  const loaded = async () => (await postgres.sql('select ordercode from orderinfo order by 1')).flat()
  await mariadb.sql(ORDERINFO)
  const id = await makeSync(api, mariadb, postgres, {
    source: { allTables: true },
    settings: { timeZone: 'Asia/Shanghai' },
  })
  // Half past midnight on the 14th in Shanghai, where the day before is the 13th.
  await page.clock.setFixedTime('2018-12-13T16:30:00Z')

  await page.goto(`/jobs/${id}?step=general`)
  await button(page, 'Add parameter').click()
  await input(dialog, 'Name').fill('1st')
  await expect(button(dialog, 'OK')).toBeDisabled()
  await input(dialog, 'Name').fill('day')
  await button(dialog, 'Insert a parameter or a time').click()
  await page.getByRole('menuitem', { name: '$[yyyy-MM-dd-1]' }).click()
  await expect(dialog).toContainText('If run now: 2018-12-13')
  await finishDialog(page)
  await expect(row(page, '$[yyyy-MM-dd-1]')).toContainText('2018-12-13')

  await openTab(page, 'Table mapping')
  await button(page, 'Filter and split orderinfo').click()
  await input(dialog, 'Row filter').fill("date(updatetime) = '${dya}'")
  await expect(dialog).toContainText('The job has no parameter "dya"')
  await input(dialog, 'Row filter').fill("date(updatetime) = '${day}'")
  await expect(dialog).toContainText("If run now: date(updatetime) = '2018-12-13'")
  await button(dialog, 'Preview').click()
  await expect(dialog.getByRole('row')).toHaveText([/ordercode/, /^001/])
  await finishDialog(page)

  await button(page, 'Run with parameters').click()
  await dialog.getByLabel('Time to count from').fill('2018-12-16T00:30')
  await expect(dialog).toContainText('Becomes: 2018-12-15')
  await untilRunEnds(page, () => finishDialog(page, 'Run'))
  expect(await loaded()).toEqual(['002'])

  await button(page, 'Run with parameters').click()
  await input(dialog, 'day').fill('2018-12-13')
  await untilRunEnds(page, () => finishDialog(page, 'Run'))
  expect(await loaded()).toEqual(['001', '002'])

  await postgres.sql('truncate orderinfo')
  await page.getByRole('link', { name: 'Open the run on its own page' }).click()
  await button(page, 'Run again').click()
  await untilRunEnds(page, () => finishDialog(page, 'Run'))
  await expect(runStatus(page)).toHaveText('Succeeded')
  await openTab(page, 'Parameters')
  await expect(row(page, 'Given for this run')).toContainText('day2018-12-13')
  expect(await loaded()).toEqual(['001'])
  const [repeat, given] = (await api.listRuns({ query: { jobId: id } })).runs
  expect(repeat!.inputs).toEqual(given!.inputs)
})
