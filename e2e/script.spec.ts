import { expect } from '@playwright/test'
import { connect } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, choose, input, runStatus, select, untilRunEnds } from './support/screens.ts'

test('a SQL script is written, mended and run', async ({ page, api, postgres }) => {
  const { name } = await api.getConnection({ params: { id: await connect(api, postgres) } })
  const { id } = await api.createJob({ body: { name: `Script on ${name}`, template: 'sql-script' } })
  const script = input(page, 'SQL script')
  const run = () => untilRunEnds(page, () => button(page, 'Run').click())
  await page.goto(`/jobs/${id}`)
  await choose(select(page, 'Connection'), name)
  await expect(button(page, 'Verify')).toHaveCount(0)

  await script.fill("select 1;\nselect 'open;")
  await expect(page.getByText("Line 2 of the script opens ' and never closes it.")).toBeVisible()
  await script.fill('select 1;\ndelete from notes;')
  await expect(page.getByText('2 statements')).toBeVisible()
  await run()
  await expect(runStatus(page)).toHaveText('Failed')
  await expect(page.getByText('Statement 2 of 2 (line 2: delete from notes) failed.').first()).toBeVisible()

  await script.fill("create table notes (note text);\ninsert into notes values ('a;b'), ('c');")
  await run()
  await expect(page.getByText(/Statement 2 of 2 .* 2 rows affected/)).toBeVisible()
  await expect(page.getByRole('tab', { name: 'Rejected rows' })).toHaveCount(0)
  expect((await postgres.sql('select note from notes order by 1')).flat()).toEqual(['a;b', 'c'])
})
