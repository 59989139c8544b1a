/// <reference lib="dom" />
import type { JobDocumentInput } from '@penstock/core'
import { expect, type Locator, type Page } from '@playwright/test'
import { centre, node, type Point } from './support/canvas.ts'
import { test } from './support/fixtures.ts'
import { saveState } from './support/screens.ts'

const NODES = 100
const CHAIN_LENGTH = 10
const STEPS = 240

/** Chains of a source, filters and a target. */
function chains(connection: string, folder: string): JobDocumentInput {
  const ids = Array.from({ length: NODES }, (_, index) => `n${index}`)
  return {
    nodes: ids.map((id, index) => {
      const place = index % CHAIN_LENGTH
      if (place === 0) return { id, kind: 'source', connection, tables: [{ name: 'sample_orders' }] }
      if (place === CHAIN_LENGTH - 1) return { id, kind: 'sink', connection: folder, folder: id }
      return { id, kind: 'transform', transform: 'filter', options: { condition: `${index} > 0` } }
    }),
    edges: ids.flatMap((id, index) => (index % CHAIN_LENGTH === 0 ? [] : { from: ids[index - 1]!, to: id })),
  }
}

/** Drags in a circle, a step for each frame, and gives the milliseconds between frames and of work for each. */
async function timeDrag(page: Page, { x, y }: Point, moves: Locator): Promise<Record<string, string>> {
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
  const busy = async (): Promise<number> =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')!.value
  const start = await centre(moves)
  await page.mouse.move(x, y)
  await page.mouse.down()
  const times = await page.evaluateHandle(() => {
    const seen: number[] = []
    const note = (time: number): void => void (seen.push(time), requestAnimationFrame(note))
    requestAnimationFrame(note)
    return seen
  })
  const before = await busy()
  for (let step = 1; step <= STEPS; step++)
    await page.mouse.move(x + 90 * Math.sin(step / 12), y + 60 * (1 - Math.cos(step / 12)))
  const work = (await busy()) - before
  const stamps = await times.jsonValue()
  await page.mouse.up()
  expect((await centre(moves)).x).toBeGreaterThan(start.x + 40)
  const gaps = stamps
    .slice(1)
    .map((time, index) => time - stamps[index]!)
    .toSorted((one, other) => one - other)
  const at = (share: number): string => gaps[Math.floor((gaps.length - 1) * share)]!.toFixed(1)
  return { median: at(0.5), p95: at(0.95), longest: at(1), 'main thread': ((1_000 * work) / STEPS).toFixed(1) }
}

test(`frame times with ${NODES} nodes, all in view`, async ({ page, api }) => {
  const from = await api.createConnection({ body: { name: 'From', connector: 'generator', options: {} } })
  const to = await api.createConnection({ body: { name: 'To', connector: 'file', options: { path: 'to' } } })
  const { id } = await api.createJob({ body: { name: 'Chains', document: chains(from.id, to.id) } })
  await page.goto(`/jobs/${id}`)
  await expect(node(page, 'n9')).toContainText('columns')
  const middle = node(page, `n${NODES / 2 - 5}`)

  const one = await timeDrag(page, await centre(middle), middle)
  await expect(saveState(page)).toContainText('Unsaved')
  await page.keyboard.press('Control+a')
  const all = await timeDrag(page, await centre(node(page, 'n5')), middle)
  const pan = await timeDrag(page, { x: 320, y: 300 }, middle)
  console.table({ 'one node': one, 'every node': all, 'the canvas': pan })
})
