import { expect, type Locator, type Page } from '@playwright/test'
import { ADMIN } from './fixtures.ts'

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true })
}

export function input(within: Page | Locator, name: string): Locator {
  return within.getByRole('textbox', { name, exact: true })
}

export function select(within: Page | Locator, name: string): Locator {
  return within.getByRole('combobox', { name, exact: true })
}

export function row(within: Page | Locator, text: string): Locator {
  return within.getByRole('row').filter({ hasText: text })
}

export async function choose(from: Locator, option: string): Promise<void> {
  await from.click()
  await from.page().getByRole('option', { name: option, exact: true }).click()
}

export async function openTab(page: Page, name: string): Promise<void> {
  await page.getByRole('tab', { name }).click()
}

/** Presses a dialog's button and waits for the dialog to go. */
export async function finishDialog(page: Page, name = 'OK'): Promise<void> {
  await button(page.getByRole('dialog'), name).click()
  await expect(page.getByRole('dialog')).toBeHidden()
}

export async function chooseFromMenu(page: Page, node: string, item: string): Promise<void> {
  await button(page, `Actions for ${node}`).click()
  await page.getByRole('menuitem', { name: item }).click()
}

export function field(page: Page, side: 'Source' | 'Target', name: string): Locator {
  return page.getByRole('list', { name: `${side} fields` }).getByRole('listitem', { name, exact: true })
}

export function saveState(page: Page): Locator {
  return page.getByRole('status', { name: 'Save state' })
}

export function runStatus(page: Page): Locator {
  return page.getByRole('status', { name: /^(Run|运行)$/ })
}

export async function createAdministrator(page: Page, setupLink: string): Promise<void> {
  await page.goto(setupLink)
  await page.getByLabel('Your name').fill(ADMIN.name)
  await page.getByLabel('Email').fill(ADMIN.email)
  await page.getByLabel('Password', { exact: true }).fill(ADMIN.password)
  await button(page, 'Create administrator').click()
  await expect(page.getByRole('heading', { name: 'Move your first tables' })).toBeVisible()
}

/** Waits until the page shows that the run which `start` starts has ended, so the last one's status is not taken for it. */
export async function untilRunEnds(page: Page, start: () => Promise<void>): Promise<void> {
  const [response] = await Promise.all([
    page.waitForResponse((reply) => reply.request().method() === 'POST' && /\/(runs|rerun)$/.test(reply.url())),
    start(),
  ])
  const { id } = (await response.json()) as { id: string }
  await expect(runStatus(page)).toHaveAttribute('data-run', id)
  await expect(runStatus(page)).not.toHaveText(/^(Queued|Running|排队中|运行中)$/)
}
