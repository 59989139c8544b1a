import { readFile } from 'node:fs/promises'
import { expect } from '@playwright/test'
import { makeSync, ORDERINFO } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, choose, finishDialog, input, openTab, row, saveState, select } from './support/screens.ts'

test('one job in the wizard, on the canvas, as YAML, as a file and compared', async ({
  page,
  api,
  mariadb,
  postgres,
}) => {
  await mariadb.sql(ORDERINFO)
  const id = await makeSync(api, mariadb, postgres, { source: { tables: [{ name: 'orderinfo' }] } })
  const view = (name: string) => page.getByRole('radiogroup').locator('label', { hasText: name }).click()
  const editor = input(page, 'The job as YAML')
  const verdict = page.getByRole('status', { name: 'Problems' })
  const typeAfter = async (line: string, text: string) => {
    await editor.getByText(line).first().click()
    await page.keyboard.press('End')
    await page.keyboard.type(text)
  }

  await test.step('a template job opens on the canvas and as YAML', async () => {
    await page.goto(`/jobs/${id}?view=canvas`)
    await expect(page.locator('.react-flow__node').first()).toContainText('orderinfo')
    await view('YAML')
    await expect(editor).toContainText(`connection: ${mariadb.database}`)
    await expect(verdict).toHaveText('No problems')
    await expect(saveState(page)).toHaveText('Draft 1')
  })

  await test.step('keys and values are completed, and saved at once', async () => {
    await typeAfter('kind: sink', '\nmod')
    await page.getByRole('option', { name: 'mode' }).click()
    await page.getByRole('option', { name: 'overwrite' }).click()
    await page.keyboard.press('Control+s')
    await expect(saveState(page)).toHaveText('Draft 2')
    expect((await api.getJob({ params: { id } })).document.nodes[1]).toMatchObject({ mode: 'overwrite' })
  })

  await test.step('an error has its line, outlives a reload and is not dropped unasked', async () => {
    await typeAfter('kind: source', '\nmistake: 1')
    await expect(page.getByRole('list', { name: 'Problems' })).toContainText('Line 5"mistake" is not a key here.')
    await button(page, 'Run').click()
    await finishDialog(page, 'Correct it')
    expect((await api.listRuns({ query: { jobId: id } })).runs).toEqual([])
    page.once('dialog', (leaving) => void leaving.accept())
    await page.reload()
    await expect(editor).toContainText('mistake: 1')
    await view('Wizard')
    await finishDialog(page, 'Discard it and go on')
    await openTab(page, 'Sync settings')
    await expect(page.getByRole('radio', { name: /^Overwrite/ })).toBeChecked()
    await expect(saveState(page)).toHaveText('Draft 2')
  })

  await test.step('a worker’s finding has its line too', async () => {
    await view('YAML')
    await typeAfter('from: source', '')
    await page.keyboard.press('Shift+Home')
    await page.keyboard.insertText('- { from: source, to: big }\n  - { from: big, to: target }')
    await typeAfter('mode: overwrite', '')
    await page.keyboard.insertText(
      '\n  - { id: big, kind: transform, transform: filter, options: { condition: amout > 600 } }',
    )
    await expect(page.getByRole('list', { name: 'Problems' })).toContainText(/Line 12.*amout/)
    await page.getByRole('button', { name: /^Line 12/ }).click()
    await page.keyboard.press('ArrowRight')
    for (const key of ['ArrowRight', 'ArrowRight', 'ArrowRight', 'n']) await page.keyboard.press(key)
    await expect(verdict).toHaveText('No problems')
  })

  await test.step('drafts are compared with each other and with unsaved work', async () => {
    const changes = page.getByRole('table', { name: 'Changes' })
    await button(page, 'Drafts').click()
    await button(page, 'Compare with draft 1').click()
    await expect(page).toHaveURL(/compare=draft-1\.\.draft-2/)
    await expect(row(changes, 'Write mode').getByRole('cell')).toHaveText(['Append', 'Overwrite'])
    await choose(select(page, 'After'), 'Unsaved changes')
    await expect(row(changes, 'Keep rows where').getByRole('cell')).toHaveText(['—', 'amount > 600'])
    await expect(page.getByRole('dialog').locator('.react-flow__node', { hasText: 'big' })).toContainText('Added')
    await finishDialog(page, 'Close')
  })

  await test.step('the file holds no secret, and becomes the same job again', async () => {
    await button(page, 'Save').click()
    await expect(saveState(page)).toHaveText('Draft 3')
    await button(page, 'Export as a file').click()
    await expect(page.getByRole('list', { name: 'Set these environment variables' }).getByRole('listitem')).toHaveCount(
      2,
    )
    const [saved] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()])
    const text = await readFile(await saved.path(), 'utf8')
    expect(text.match(/password: .*/g)).toEqual(Array(2).fill(expect.stringMatching(/^password: \$\{\w+_PASSWORD\}$/)))

    await page.goto('/jobs')
    await button(page, 'Import').click()
    const file = { name: `Imported ${id}.yaml`, mimeType: 'text/yaml', buffer: Buffer.from(text) }
    await page.locator('input[type=file]').setInputFiles(file)
    await expect(page.getByText('Same name')).toHaveCount(2)
    const target = page.getByRole('group', { name: postgres.database })
    await choose(target.getByRole('combobox'), 'Create it from the file')
    await expect(button(page.getByRole('dialog'), 'Import')).toBeDisabled()
    await target.getByLabel(/_PASSWORD/).fill(String(postgres.connection.options.password))
    await finishDialog(page, 'Import')
    await expect(page.getByRole('heading', { name: `Imported ${id}` })).toBeVisible()

    const copy = await api.getJob({ params: { id: new URL(page.url()).pathname.split('/').at(-1)! } })
    const { document } = await api.getJob({ params: { id } })
    const created = (await api.listConnections()).find(
      ({ name }) => name.startsWith(postgres.database) && name.endsWith('(2)'),
    )!
    const nodes = document.nodes.map((node) => (node.kind === 'sink' ? { ...node, connection: created.id } : node))
    expect(copy.document).toEqual({ ...document, nodes })
    expect((await api.testConnection({ params: { id: created.id } })).server).toContain('PostgreSQL')
  })
})
