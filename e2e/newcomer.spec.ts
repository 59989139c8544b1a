import { expect } from '@playwright/test'
import { ADMIN, newcomerTest as test } from './support/fixtures.ts'
import { button, createAdministrator, finishDialog, row, runStatus } from './support/screens.ts'

test('a newcomer runs the sample, changes the password and signs in again', async ({ page, studio, refusals }) => {
  await test.step('nothing opens before set-up', async () => {
    await page.goto('/jobs')
    await expect(page.getByText('This studio has no administrator yet.')).toBeVisible()
    await createAdministrator(page, studio.setupLink)
  })

  await test.step('two clicks copy the sample', async () => {
    await button(page, 'Try with sample data').click()
    await expect(row(page, 'customers')).toContainText('Will be created')
    await button(page, 'Run').click()
    await expect(runStatus(page)).toHaveText('Succeeded')
    await expect(row(page, 'customers')).toContainText('Exists')
    await page.getByRole('link', { name: 'Overview' }).click()
    await expect(page.getByRole('link', { name: 'Rows written' })).toContainText('202,012')
    await page.getByRole('link', { name: 'Workers online' }).click()
    await expect(row(page, 'Online')).toHaveCount(1)
  })

  await test.step('a worker that is drained leaves, and the studio starts another', async () => {
    const name = await row(page, 'Online').getByRole('cell').first().innerText()
    await button(page, `Drain ${name}`).click()
    await expect(page.getByRole('dialog')).toContainText('It is the last worker of group "default".')
    await finishDialog(page, 'Drain')
    await expect(row(page, 'Online').filter({ hasNotText: name })).toHaveCount(1, { timeout: 30_000 })
    await expect(row(page, name)).toHaveCount(0)
  })

  await test.step('only the new password signs in, to the page that was asked for', async () => {
    await page.getByRole('link', { name: 'Settings' }).click()
    await page.getByLabel('Current password').fill(ADMIN.password)
    await page.getByLabel('New password').fill('another-long-password')
    await button(page, 'Change password').click()
    await expect(page.getByText('Password changed')).toBeVisible()
    await button(page, 'Account').click()
    await page.getByRole('menuitem', { name: 'Sign out' }).click()
    await page.waitForURL('/sign-in')

    await page.goto(studio.setupLink)
    await expect(page.getByText('this link is spent')).toBeVisible()
    await page.goto('/runs?status=succeeded')
    await page.getByLabel('Email').fill(ADMIN.email)
    await page.getByLabel('Password', { exact: true }).fill(ADMIN.password)
    refusals.push(401)
    await button(page, 'Sign in').click()
    await expect(page.getByRole('main').getByRole('alert')).toContainText(/password/i)
    await page.getByLabel('Password', { exact: true }).fill('another-long-password')
    await button(page, 'Sign in').click()
    await expect(page).toHaveURL('/runs?status=succeeded')
    await expect(row(page, 'Copy the sample shop')).toBeVisible()
  })
})
