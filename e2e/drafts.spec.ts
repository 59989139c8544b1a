import { expect } from '@playwright/test'
import { makeJob } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, finishDialog, input, saveState } from './support/screens.ts'

test('a save from a stale tab is refused, and neither side is lost', async ({ page, context, api, refusals }) => {
  const id = await makeJob(api)
  const other = await context.newPage()
  for (const [tab, parallelism] of [
    [page, '3'],
    [other, '5'],
  ] as const) {
    await tab.goto(`/jobs/${id}?step=general`)
    await input(tab, 'Parallelism').fill(parallelism)
  }
  await button(other, 'Save').click()
  await expect(saveState(other)).toHaveText('Draft 2')
  await input(other, 'Parallelism').fill('7')

  refusals.push(409)
  await button(page, 'Save').click()
  await expect(page.getByRole('dialog')).toContainText('changed somewhere else')
  expect((await api.getJob({ params: { id } })).document.settings.parallelism).toBe(5)
  await finishDialog(page, 'Save mine as the newest draft')
  await expect(saveState(page)).toHaveText('Draft 3')
  const drafts = await Promise.all([2, 3].map((number) => api.getDraft({ params: { id, number } })))
  expect(drafts.map(({ document }) => document.settings.parallelism)).toEqual([5, 3])

  await button(other, 'Save').click()
  await finishDialog(other, 'Discard mine, load the other')
  await expect(input(other, 'Parallelism')).toHaveValue('3')
  await expect(saveState(other)).toHaveText('Draft 3')
})

test('unsaved edits are guarded from links and survive the Back button', async ({ page, api }) => {
  const id = await makeJob(api)
  const { name } = await api.getJob({ params: { id } })
  const runs = page.getByRole('navigation').getByRole('link', { name: 'Runs' })
  await page.goto('/jobs')
  await page.getByRole('table').getByRole('link', { name }).click()
  await page.getByRole('tab', { name: 'General settings' }).click()
  await input(page, 'Rows').fill('12')

  await page.goBack()
  await expect(page.getByRole('table', { name: 'Jobs' })).toBeVisible()
  await page.goForward()
  await expect(input(page, 'Rows')).toHaveValue('12')

  await runs.click()
  await finishDialog(page, 'Cancel')
  await expect(saveState(page)).toContainText('Unsaved changes')
  await runs.click()
  await finishDialog(page, 'Save and leave')
  await expect(page).toHaveURL('/runs')

  await page.goBack()
  await input(page, 'Rows').fill('99')
  await runs.click()
  await finishDialog(page, 'Discard changes')
  await expect(page).toHaveURL('/runs')
  await page.goBack()
  await expect(input(page, 'Rows')).toHaveValue('12')
})

test('the latest ten drafts are listed', async ({ page, api }) => {
  await page.goto(`/jobs/${await makeJob(api)}?step=general`)
  for (let draft = 2; draft <= 12; draft++) {
    await input(page, 'Parallelism').fill(String(draft))
    await button(page, 'Save').click()
    await expect(saveState(page)).toHaveText(`Draft ${draft}`)
  }
  await button(page, 'Drafts').click()
  await expect(page.getByRole('list', { name: 'Drafts' }).getByRole('listitem')).toHaveCount(10)
  await page.getByRole('button', { name: /^Draft 3/ }).click()
  await finishDialog(page, 'Switch to draft 3')
  await expect(input(page, 'Parallelism')).toHaveValue('3')
})
