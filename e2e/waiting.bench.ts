import { jobDocumentSchema } from '@penstock/core'
import { expect } from '@playwright/test'
import { connect, makeSync } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, runStatus } from './support/screens.ts'

const ROWS = 10_000_000
const TRIALS = 5

async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return Math.round(performance.now() - start)
}

test('waits for a preview and for a run’s first rows, on ten million rows', async ({
  page,
  api,
  mariadb,
  postgres,
}) => {
  await mariadb.sql(`create table big (id bigint primary key, amount decimal(12, 2), note varchar(40));
    insert into big select seq, seq % 9973 / 100, concat('note ', seq) from seq_1_to_${ROWS}`)
  const tables = [{ name: 'big' }]
  const document = jobDocumentSchema.parse({
    nodes: [
      { id: 'from', kind: 'source', connection: await connect(api, mariadb), tables },
      { id: 'some', kind: 'transform', transform: 'filter', options: { condition: 'amount > 1' } },
      {
        id: 'more',
        kind: 'transform',
        transform: 'compute',
        options: { columns: [{ name: 'twice', expression: 'amount * 2' }] },
      },
    ],
    edges: [
      { from: 'from', to: 'some' },
      { from: 'some', to: 'more' },
    ],
  })
  const [previews, runs]: number[][] = [[], []]
  for (let trial = 0; trial < TRIALS; trial++) {
    const preview = async (): Promise<void> => {
      const { outputs } = await api.previewNode({ body: { document, node: 'more' } })
      expect(outputs[0]!.rows[0]).toEqual(['101', '1.01', 'note 101', '2.02'])
    }
    previews!.push(await milliseconds(preview))
  }

  await page.goto(`/jobs/${await makeSync(api, mariadb, postgres, { source: { tables } })}`)
  for (let trial = 0; trial < TRIALS; trial++) {
    await page.waitForLoadState('networkidle')
    await button(page, 'Run').hover()
    let id = ''
    const click = async (): Promise<void> => {
      const firstRows = page.waitForResponse(async (reply) => {
        if (!/\/api\/v1\/runs\/[^/]+$/.test(reply.url())) return false
        const run = (await reply.json()) as { id: string; status: string; totals: { read: number } }
        id = run.id
        return run.status === 'running' && run.totals.read > 0
      })
      await page.mouse.down()
      await page.mouse.up()
      await firstRows
    }
    runs!.push(await milliseconds(click))
    await api.stopRun({ params: { id } })
    await expect(runStatus(page)).toHaveText('Stopped')
    await page.waitForTimeout(2_000)
  }
  console.table({ 'preview, ms': previews, 'click to first rows, ms': runs })
})
