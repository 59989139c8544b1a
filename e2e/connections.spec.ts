import { freePort } from '@penstock/testing'
import { expect } from '@playwright/test'
import { connect, makeJob } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, finishDialog, input, row } from './support/screens.ts'

test('a saved password is kept but never shown, nor sent to a new address', async ({
  page,
  api,
  postgres,
  refusals,
}) => {
  await page.goto(`/connections/${await connect(api, postgres)}/edit`)
  const password = page.getByLabel('Password', { exact: true })
  const alert = page.getByRole('main').getByRole('alert')
  await expect(password).toHaveValue('')
  await input(page, 'Name').fill('Renamed')
  await button(page, 'Save').click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Renamed')
  await button(page, 'Test').click()
  await expect(page.getByText(/Connected to PostgreSQL/)).toBeVisible()

  await page.getByRole('link', { name: 'Edit' }).click()
  await input(page, 'Host').fill('')
  await button(page, 'Test').click()
  await expect(input(page, 'Host')).toHaveAccessibleDescription('Fill this in.')
  await input(page, 'Host').fill(postgres.connection.options.host)

  const closedPort = String(await freePort())
  await input(page, 'Port').fill(closedPort)
  refusals.push(400, 422)
  await button(page, 'Test').click()
  await expect(alert).toContainText('Password')
  await password.fill('anything')
  await button(page, 'Test').click()
  await expect(alert).toContainText(closedPort)
})

test('a connection is deleted only when no job uses it', async ({ page, api, postgres }) => {
  const id = await connect(api, postgres)
  const { name } = await api.getConnection({ params: { id } })
  const jobId = await makeJob(api, { source: { connection: id } })
  await page.goto('/connections')
  await button(page, `Delete ${name}`).click()
  await expect(page.getByRole('dialog').getByRole('link')).toHaveAttribute('href', `/jobs/${jobId}`)
  await expect(button(page.getByRole('dialog'), 'Delete')).toBeDisabled()

  await api.deleteNode({ params: { id: jobId } })
  await page.reload()
  await button(page, `Delete ${name}`).click()
  await finishDialog(page, 'Delete')
  await expect(row(page, name)).toBeHidden()
})
