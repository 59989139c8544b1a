import { expect } from '@playwright/test'
import { test } from './support/fixtures.ts'
import { button, choose, chooseFromMenu, finishDialog, input } from './support/screens.ts'

test('folders and jobs are renamed, moved, duplicated, searched and deleted', async ({ page, api, refusals }) => {
  const inbox = await api.createFolder({ body: { name: 'Inbox' } })
  const archive = await api.createFolder({ body: { name: 'Archive' } })
  const job = await api.createJob({ body: { name: 'Nightly', parentId: inbox.id } })
  const tree = page.getByRole('list', { name: 'Resource tree' })
  const dialog = page.getByRole('dialog')
  const parentOf = async (name: string) => (await api.getTree()).find((node) => node.name === name)?.parentId
  await page.goto(`/jobs/${job.id}`)

  await chooseFromMenu(page, 'Nightly', 'Rename')
  await input(dialog, 'Name').fill('<i>Hourly</i>')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('<i>Hourly</i>')

  await chooseFromMenu(page, 'Inbox', 'Rename')
  await input(dialog, 'Name').fill('Archive')
  refusals.push(409)
  await button(dialog, 'OK').click()
  await expect(dialog.getByRole('alert')).toContainText('Archive')
  await finishDialog(page, 'Cancel')

  await chooseFromMenu(page, '<i>Hourly</i>', 'Duplicate')
  await chooseFromMenu(page, '<i>Hourly</i> (2)', 'Move')
  await choose(dialog.getByRole('combobox', { name: 'Folder' }), 'Archive')
  await finishDialog(page, 'Move')
  expect(await parentOf('<i>Hourly</i> (2)')).toBe(archive.id)

  await button(tree, 'Inbox').dragTo(button(tree, 'Archive'))
  await expect.poll(() => parentOf('Inbox')).toBe(archive.id)
  await button(tree, 'Archive').click()
  await expect(button(tree, 'Inbox')).toBeHidden()

  await page.getByRole('searchbox', { name: 'Search jobs and folders' }).fill('hourly</i> (2')
  await expect(tree.getByRole('listitem')).toHaveText(['Archive', '<i>Hourly</i> (2)'])

  await chooseFromMenu(page, 'Archive', 'Delete')
  await expect(dialog).toContainText('2 jobs')
  await finishDialog(page, 'Delete')
  await expect(page).toHaveURL('/jobs')
  expect((await api.getTree()).filter(({ name }) => /Hourly|Inbox|Archive/.test(name))).toEqual([])
})

test('the tree works by keyboard alone', async ({ page, api }) => {
  const folder = await api.createFolder({ body: { name: 'Keys' } })
  await api.createJob({ body: { name: 'First', parentId: folder.id } })
  const tree = page.getByRole('list', { name: 'Resource tree' })
  await page.goto('/jobs')
  await page.getByRole('searchbox', { name: 'Search jobs and folders' }).fill('Keys')

  await button(tree, 'Keys').press('ArrowDown')
  await expect(tree.getByRole('link', { name: 'First' })).toBeFocused()
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  await expect(page.locator('[role=menu]:focus-within')).toBeVisible()
  await page.keyboard.press('ArrowDown')
  await expect(page.getByRole('menuitem', { name: 'Rename' })).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(input(page.getByRole('dialog'), 'Name')).toBeFocused()
  await page.keyboard.type('Second')
  await page.keyboard.press('Enter')
  await expect(button(tree, 'Actions for Second')).toBeFocused()
})
