import { wecomStandIn } from '@penstock/testing'
import { expect } from '@playwright/test'
import { connect } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import {
  button,
  choose,
  finishDialog,
  input,
  openTab,
  row,
  runStatus,
  select,
  untilRunEnds,
} from './support/screens.ts'

const KEY = 'Canary-91x'

test('an alert is written, tried and run, and sends only the rows that are new', async ({
  page,
  api,
  postgres,
  refusals,
}) => {
  const robot = await wecomStandIn({ key: KEY })
  await using _ = { [Symbol.asyncDispose]: robot.close }
  const replies: Promise<string>[] = []
  page.on('response', (reply) => reply.url().includes('/api/') && replies.push(reply.text().catch(() => '')))
  const dialog = page.getByRole('dialog')
  const bubble = page.getByRole('region', { name: 'As the group will see it' })
  const run = async () => {
    await untilRunEnds(page, () => button(page, 'Run').click())
    await expect(runStatus(page)).toHaveText('Succeeded')
  }
  await postgres.sql(`create table alarms (host text, level int, raised timestamp);
    insert into alarms values ('db-1', 3, '2024-05-01 08:00:00')`)
  const source = await api.getConnection({ params: { id: await connect(api, postgres) } })

  await test.step('the robot’s key is checked without a message', async () => {
    await page.goto('/jobs')
    await button(page, 'Actions for Resource tree').click()
    await page.getByRole('menuitem', { name: 'New template job' }).click()
    await input(dialog, 'Name').fill('Disk alarms')
    await choose(dialog.getByRole('combobox'), 'Query to WeCom alert')
    await finishDialog(page)
    await choose(page.getByRole('region', { name: 'Source', exact: true }).getByRole('combobox').first(), source.name)
    await button(page.getByRole('region', { name: 'Target', exact: true }), 'New connection').click()
    await input(dialog, 'Name').fill('On-call group')
    refusals.push(422)
    await dialog.getByLabel('Webhook URL').fill(`${robot.url}0`)
    await button(dialog, 'Test').click()
    await expect(dialog.getByRole('alert')).toContainText('knows no robot with this key')
    await dialog.getByLabel('Webhook URL').fill(robot.url)
    await button(dialog, 'Test').click()
    await expect(dialog).toContainText('Nothing was posted to the group.')
    await finishDialog(page, 'Save')
  })

  await test.step('the query’s only time becomes its cursor', async () => {
    await openTab(page, 'Rows to watch')
    await input(page, 'SQL').fill('select host, raised from alarms where level > 1')
    await button(page, 'Check and preview').click()
    await expect(select(page, 'Cursor')).toHaveValue('raised')
    await expect(row(page, 'db-1')).toBeVisible()
  })

  await test.step('the message is shown as it is written, and sent only when asked', async () => {
    await openTab(page, 'Message')
    await expect(bubble.getByRole('article')).toHaveText('host: db-1\nraised: 2024-05-01T08:00:00')
    await input(page, 'Text of each row').fill('{{hots}}')
    await expect(bubble.getByRole('alert')).toContainText('no such field')
    await input(page, 'Text of each row').fill('Disk full on ')
    await button(page, 'Insert host').click()
    await page.getByLabel('Mention by user ID').first().fill('wangqing')
    await page.keyboard.press('Enter')
    await expect(bubble.getByRole('article')).toHaveText('Disk full on db-1@wangqing')
    expect(robot.messages).toEqual([])
    await button(page, 'Send a test').click()
    await expect(page.getByText('The robot accepted it.')).toBeVisible()
    expect(robot.messages).toEqual([{ content: 'Disk full on db-1', mentioned_list: ['wangqing'] }])
  })

  await test.step('the first run starts from now, and later ones send each new row once', async () => {
    await expect(page.getByRole('radio', { name: 'Starts from now' })).toBeChecked()
    await run()
    expect(robot.messages).toHaveLength(1)
    await postgres.sql(`insert into alarms values ('tie', 2, '2024-05-01 08:00:00'), ('quiet', 1, '2024-05-01 08:01:00'),
      ('<@boss>', 3, '2024-05-01 08:02:00')`)
    await run()
    await run()
    expect(robot.messages.slice(1).map(({ content }) => content)).toEqual(['Disk full on tie', 'Disk full on <＠boss>'])
    await openTab(page, 'Watermarks')
    await expect(row(page.getByRole('table', { name: 'Watermarks' }), 'alerts')).toContainText('2024-05-01 08:02:00')
    await expect(button(page, 'Reload a range')).toBeHidden()
  })

  expect((await Promise.all(replies)).join()).not.toContain(KEY)
})
