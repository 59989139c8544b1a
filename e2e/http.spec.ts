import { text } from 'node:stream/consumers'
import { standIn } from '@penstock/testing'
import { expect } from '@playwright/test'
import { makeJob } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, choose, finishDialog, input, row, runStatus, select, untilRunEnds } from './support/screens.ts'

const TOKEN = 'Canary-91x'

test('rows typed into a Generator table go to an API, and come back from it page by page', async ({ page, api }) => {
  const dialog = page.getByRole('dialog')
  const stored: string[] = []
  const server = await standIn(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://api')
    if (request.headers['x-key'] !== TOKEN) return response.writeHead(401).end()
    if (request.method === 'POST') return response.end(String(stored.push(`${pathname} ${await text(request)}`)))
    const rows = stored[Number(searchParams.get('page') ?? 1) - 1]?.split(' ')[1] ?? ''
    return response.end(`{"total":2,"people":[${pathname === '/v1/people' ? rows : ''}]}`)
  })
  const replies: Promise<string>[] = []
  page.on('response', (reply) => reply.url().includes('/api/') && replies.push(reply.text().catch(() => '')))
  async function newConnection(kind: string, fill?: () => Promise<void>): Promise<string> {
    await page.goto('/connections/new')
    await page.getByRole('radio', { name: kind }).click()
    await input(page, 'Name').fill(`My ${kind}`)
    await fill?.()
    await button(page, 'Save').click()
    await expect(page.getByRole('heading', { name: `My ${kind}` })).toBeVisible()
    return new URL(page.url()).pathname.split('/').at(-1)!
  }
  async function defineTable(source: string, sink: string, options?: Record<string, unknown>): Promise<void> {
    await page.goto(
      `/jobs/${await makeJob(api, { source: { connection: source }, sink: { connection: sink, options } })}?step=tables`,
    )
    await button(page, 'Define a table').click()
  }
  async function run(): Promise<void> {
    await untilRunEnds(page, () => button(page, 'Run').click())
    await expect(runStatus(page)).toHaveText('Succeeded')
  }

  const generator = await newConnection('Generator')
  const http = await newConnection('HTTP', async () => {
    await input(page, 'Address').fill(`http://${server.host}/v1`)
    await page.getByLabel('Token', { exact: true }).fill(TOKEN)
    await choose(select(page, 'Send the token as'), 'Another header')
    await input(page, 'Header or parameter name').fill('X-Key')
    await button(page, 'Test').click()
    await expect(page.getByText('Connected to HTTP 200')).toBeVisible()
  })

  await test.step('a table is defined, first with random rows and then with its own', async () => {
    await defineTable(generator, http)
    await input(dialog, 'Table name').fill('people')
    await button(dialog, 'Add a column').click()
    const second = dialog.getByRole('group', { name: 'Row 2' })
    await input(second, 'Name').fill('price')
    await select(second, 'Type').fill('decimal(6,2)')
    await button(second, 'More for price').click()
    await input(second, 'Least').fill('77.7')
    await input(second, 'Greatest').fill('77.7')
    await input(second, 'Share of NULLs').pressSequentially('0.05')
    await expect(input(second, 'Share of NULLs')).toHaveValue('0.05')
    await expect(row(dialog, '77.70').first()).toBeVisible()

    await button(dialog, 'Add a row').click()
    await page.keyboard.type('9223372036854775807\n2')
    await input(dialog, 'price, row 1').fill('1.005')
    await expect(dialog.getByRole('alert')).toContainText('row 1, "1.005", does not fit decimal(6,2)')
    await input(dialog, 'price, row 1').fill('1.5')
    await second.getByRole('button', { name: /^Move row/ }).press('ArrowUp')
    await expect(row(dialog.getByRole('table', { name: 'Preview' }), '9223372036854775807')).toHaveText(/^1\.50/)
    await finishDialog(page)

    await button(page, 'How rows are sent').click()
    await input(dialog, 'Path').fill('/{table}')
    await choose(select(dialog, 'Body'), 'One row, as an object')
    await finishDialog(page)
    await run()
    expect(stored).toEqual(['/v1/people {"price":1.50,"id":9223372036854775807}', '/v1/people {"price":null,"id":2}'])
  })

  await test.step('the preview says that the API has more pages, and then shows them', async () => {
    await defineTable(http, http, { path: '/{table}' })
    await input(dialog, 'Path').fill('/people')
    await expect(dialog.getByRole('alert')).toContainText('2 rows by its own count, and gave 1')
    await input(dialog, 'JSON path of the rows').fill('$.people')
    await choose(select(dialog, 'Paging'), 'Page number')
    await expect(dialog).toContainText(/9223372036854775807.*2 rows/)
    await finishDialog(page)
    await input(page, 'Prefix').fill('new_')
    await run()
    expect(stored.slice(2)).toEqual([
      '/v1/new_people [{"price":1.50,"id":9223372036854775807}]',
      '/v1/new_people [{"price":null,"id":2}]',
    ])
  })

  expect((await Promise.all(replies)).join()).not.toContain(TOKEN)
  await server.close()
})
