import type { JobDocument } from '@penstock/core'
import { expect, type Locator, type Page } from '@playwright/test'

export interface Point {
  readonly x: number
  readonly y: number
}

export function node(within: Page | Locator, title: string): Locator {
  return within.getByRole('group', { name: title, exact: true })
}

export function port(of: Locator, name: string): Locator {
  return of.locator(`[data-handleid="${name}"]`)
}

export function link(within: Page | Locator, from: string, to: string): Locator {
  return within.locator(`[aria-label="${from} to ${to}"]`)
}

export function palette(page: Page): Locator {
  return page.getByRole('complementary', { name: 'Palette' })
}

export async function centre(of: Locator | Point): Promise<Point> {
  if ('x' in of) return of
  // A level line has no height, and so is not "visible".
  await of.waitFor({ state: 'attached' })
  return of.evaluate((element) => {
    const { x, y, width, height } = (element.querySelector('.react-flow__edge-path') ?? element).getBoundingClientRect()
    return { x: x + width / 2, y: y + height / 2 }
  })
}

/** Presses the mouse on one thing and moves it to another, without letting go. */
export async function hold(page: Page, from: Locator | Point, to: Locator | Point): Promise<void> {
  const [start, end] = [await centre(from), await centre(to)]
  await page.mouse.move(start.x, start.y)
  await page.mouse.down()
  // A drag begins only after a few pixels, and is measured from there.
  await page.mouse.move(start.x + 5, start.y + 5)
  await page.mouse.move(end.x, end.y, { steps: 4 })
}

export async function drag(page: Page, from: Locator | Point, to: Locator | Point): Promise<void> {
  await hold(page, from, to)
  await page.mouse.up()
}

export async function dragFromPalette(page: Page, name: string, to: Locator | Point): Promise<void> {
  const line = palette(page).getByRole('button', { name, exact: true })
  await line.scrollIntoViewIfNeeded()
  await drag(page, line, to)
}

/** Opens a node, does something in its panel, and closes it. */
export async function inNode(page: Page, title: string, work: (panel: Locator) => Promise<void>): Promise<void> {
  await node(page, title).dblclick()
  const panel = page.getByRole('region', { name: /^Settings of / })
  await work(panel)
  await panel.getByRole('button', { name: 'Close', exact: true }).click()
  await expect(panel).toBeHidden()
}

/** Such as `validate.failed > target`, in order. */
export function edgesOf({ edges }: JobDocument): string[] {
  const end = (id: string, name: string): string => (name === 'in' || name === 'out' ? id : `${id}.${name}`)
  return edges.map(({ from, fromPort, to, toPort }) => `${end(from, fromPort)} > ${end(to, toPort)}`).toSorted()
}
