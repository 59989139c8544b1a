import { randomUUID } from 'node:crypto'
import type { JobDocumentInput } from '@penstock/core'
import { pathOf, type Client } from '@penstock/studio/client'
import { runPython, skipReason } from '@penstock/testing'
import { expect, type Locator, type Page } from '@playwright/test'
import { makeJob } from './support/arrange.ts'
import { centre, drag, dragFromPalette, edgesOf, hold, inNode, link, node, palette, port } from './support/canvas.ts'
import { test } from './support/fixtures.ts'
import {
  button,
  choose,
  finishDialog,
  input,
  row,
  runStatus,
  saveState,
  select,
  untilRunEnds,
} from './support/screens.ts'

const ORDERS = `
  create table orders (
    id bigint primary key, customer_id int, amount decimal(20, 4), status varchar(16), placed datetime(6)
  );
  insert into orders values
    (1, 1, 19.9900, 'paid', '2024-02-29 23:59:59.999999'),
    (2, 2, 5.0000, 'cancelled', '2024-03-01 00:00:00'),
    (3, 2, -4.5000, 'paid', '2024-03-02 08:00:00'),
    (4, 7, 12.0000, 'paid', null),
    (9007199254740993, 2, 1234567890123456.7891, 'paid', '1999-12-31 12:00:00.000001')`

const CUSTOMERS = 'customer_id,name,phone\n1,Acme,555-0100\n2,西安金属,555-0199\n3,Idle,\n'

const READ_PARQUET = `
import base64, io, json, sys, pyarrow.parquet as pq
rows = pq.read_table(io.BytesIO(base64.b64decode(sys.argv[1]))).sort_by('id').to_pylist()
print(json.dumps([[None if value is None else str(value) for value in row.values()] for row in rows]))`

/** The one file of a table that was written to a folder. */
async function download(page: Page, api: Client, id: string, folder: string): Promise<Buffer> {
  const { files } = await api.listFiles({ params: { id }, query: { folder } })
  expect(files).toHaveLength(1)
  const reply = await page.request.get(
    pathOf('downloadFile', { params: { id }, query: { folder, name: files[0]!.name } }),
  )
  return reply.body()
}

async function write(editor: Locator, sql: string): Promise<void> {
  await editor.fill(sql)
  await editor.blur()
}

test('a job is drawn, previewed, run, undone, submitted twice and compared', async ({
  page,
  api,
  mariadb,
  postgres,
}) => {
  const unavailable = await skipReason(['pyarrow'])
  test.skip(unavailable !== undefined, unavailable)
  await mariadb.sql(ORDERS)
  const tag = randomUUID().slice(0, 4)
  const [shop, warehouse, files] = [`Shop ${tag}`, `Warehouse ${tag}`, `Files ${tag}`]
  await api.createConnection({ body: { name: shop, ...mariadb.connection } })
  await api.createConnection({ body: { name: warehouse, ...postgres.connection } })
  const folder = await api.createConnection({ body: { name: files, connector: 'file', options: { path: tag } } })
  await api.uploadFile({ params: folder, query: { name: 'customers.csv' }, file: new Blob([CUSTOMERS]) })
  const showTab = (name: string) => palette(page).getByRole('tab', { name }).click()

  const id = await test.step('tables are dragged from their connections', async () => {
    await page.goto('/jobs')
    await button(page, 'New canvas job').click()
    await input(page, 'Name').fill(`Clean orders ${tag}`)
    await finishDialog(page)
    await expect(page.getByText('Start with a table')).toBeVisible()
    for (let step = 0; step < 3; step++) await button(page, 'Zoom out').click()
    await button(palette(page), shop).click()
    await dragFromPalette(page, 'orders', { x: 390, y: 240 })
    await button(page, 'All connections').click()
    await button(palette(page), files).click()
    await dragFromPalette(page, 'customers', { x: 390, y: 380 })
    await expect(node(page, 'orders')).toContainText('5 columns')
    return new URL(page.url()).pathname.split('/').at(-1)!
  })

  await test.step('transforms and targets are dragged in and joined up', async () => {
    await showTab('Transforms')
    await dragFromPalette(page, 'Join', { x: 540, y: 310 })
    await dragFromPalette(page, 'Validate', { x: 980, y: 310 })
    await drag(page, port(node(page, 'orders'), 'out'), port(node(page, 'Join'), 'left'))
    await drag(page, port(node(page, 'customers'), 'out'), node(page, 'Join'))
    await drag(page, port(node(page, 'Join'), 'out'), node(page, 'Validate'))
    // One goes into an edge straight from the palette, and one from elsewhere on the canvas.
    await dragFromPalette(page, 'Filter rows', { x: 690, y: 310 })
    await dragFromPalette(page, 'Mask and hash', { x: 700, y: 520 })
    await drag(page, node(page, 'Mask and hash'), link(page, 'Filter rows', 'Validate'))
    await expect(link(page, 'Mask and hash', 'Validate')).toBeAttached()

    await showTab('Targets')
    await dragFromPalette(page, warehouse, { x: 1160, y: 200 })
    await dragFromPalette(page, files, { x: 1160, y: 310 })
    await drag(page, port(node(page, 'Validate'), 'out'), node(page, warehouse))
    await drag(page, port(node(page, 'Validate'), 'out'), node(page, files))
    await inNode(page, files, async (panel) => {
      await input(panel, 'Node name').fill('Lake')
      await select(panel, 'Folder').fill('lake')
      await choose(select(panel, 'Format'), 'Parquet')
    })
    await button(page, 'Add a node after Validate, Failed').click()
    await page.keyboard.type(files)
    await page.keyboard.press('Enter')
    await input(page, 'Node name').fill('Rejects')
    await select(page, 'Folder').fill('rejects')
    await choose(select(page, 'Format'), 'CSV')
    await page.keyboard.press('Escape')
    await button(page, 'Tidy up').click()
  })

  await test.step('each node says what it lacks, and previews what it does', async () => {
    await expect(node(page, 'Join').getByRole('note')).toHaveText('Fill in "Match on" of "Join".')
    await inNode(page, 'Join', async (panel) => {
      await choose(select(panel, 'Left column'), 'customer_id')
      await choose(select(panel, 'Right column'), 'customer_id')
    })
    await inNode(page, 'Filter rows', (panel) => write(input(panel, 'Keep rows where'), "state = 'paid'"))
    await expect(node(page, 'Filter rows').getByRole('note')).toContainText('state')
    await inNode(page, 'Filter rows', (panel) => write(input(panel, 'Keep rows where'), "status = 'paid'"))
    await inNode(page, 'Mask and hash', async (panel) => {
      await choose(select(panel, 'Column'), 'phone')
      await input(panel, 'Keep last').fill('2')
      await expect(row(panel.getByRole('table', { name: 'Input' }), 'Acme')).toContainText('555-0100')
      await expect(row(panel.getByRole('table', { name: 'Output' }), 'Acme')).toContainText('******00')
    })
    await inNode(page, 'Validate', async (panel) => {
      await write(input(panel, 'Must hold'), 'amount > 0')
      await input(panel, 'Message').fill('No amount')
    })
    await expect(node(page, warehouse)).toContainText('7 columns')
    await expect(page.getByRole('note')).toHaveCount(0)
    expect(await postgres.sql("select count(*) from pg_tables where schemaname = 'public'")).toEqual([['0']])
  })

  const runId = await test.step('the run shows its counts, and every value arrives', async () => {
    await untilRunEnds(page, () => button(page, 'Run').click())
    await expect(runStatus(page)).toHaveText('Succeeded')
    await expect(node(page, 'orders')).toContainText('5 rows')
    await expect(link(page, 'Filter rows', 'Mask and hash')).toContainText('4 rows')
    await expect(link(page, 'Validate', 'Rejects')).toContainText('1 row')
    await expect(node(page, 'Lake')).toContainText('3 written')

    const paid = [
      ['1', '1', '19.9900', 'paid', '2024-02-29 23:59:59.999999', 'Acme', '******00'],
      ['4', '7', '12.0000', 'paid', null, null, null],
      ['9007199254740993', '2', '1234567890123456.7891', 'paid', '1999-12-31 12:00:00.000001', '西安金属', '******99'],
    ]
    expect(await postgres.sql('select * from orders order by id')).toEqual(paid)
    const parquet = await download(page, api, folder.id, 'lake/orders')
    expect(JSON.parse(await runPython(READ_PARQUET, { args: [parquet.toString('base64')] }))).toEqual(paid)
    expect(String(await download(page, api, folder.id, 'rejects/orders_failed')).split(/\r?\n/)).toEqual([
      'id,customer_id,amount,status,placed,name,phone,_error',
      '3,2,-4.5000,paid,2024-03-02 08:00:00,西安金属,******99,No amount',
      '',
    ])
    return runStatus(page).getAttribute('data-run')
  })

  await test.step('edits on the canvas and in the panel are undone and redone', async () => {
    const filter = node(page, 'Filter rows')
    await button(page, 'Submit').click()
    await finishDialog(page, 'Submit')
    await inNode(page, 'Filter rows', async (panel) => {
      await input(panel, 'Keep rows where').press('End')
      await page.keyboard.type(' and id > 1')
    })
    await expect(filter).not.toContainText('4 rows')
    await node(page, 'Mask and hash').click()
    await page.keyboard.press('Delete')
    await expect(link(page, 'Filter rows', 'Validate')).toBeAttached()

    await page.keyboard.press('Control+z')
    await expect(node(page, 'Mask and hash')).toBeVisible()
    await expect(filter).toContainText('and id > 1')
    await page.keyboard.press('Control+z')
    await expect(filter).toContainText('4 rows')
    await expect(saveState(page)).toHaveText('Draft 2')
    await button(page, 'Redo').click()
    await button(page, 'Redo').click()
    const { x, y } = await centre(node(page, 'Join'))
    await drag(page, node(page, 'Join'), { x, y: y + 120 })
    await page.keyboard.press('Control+s')
    await expect(saveState(page)).toHaveText('Draft 3')
    expect(edgesOf((await api.getJob({ params: { id } })).document)).toEqual([
      'filter > validate',
      'join > filter',
      'source > join.left',
      'source-2 > join.right',
      'validate > target',
      'validate > target-2',
      'validate.failed > target-3',
    ])
  })

  await test.step('the two versions are compared', async () => {
    await button(page, 'Submit').click()
    await finishDialog(page, 'Submit')
    await button(page, 'Versions').click()
    await button(page, 'Compare with version 1').click()
    const comparison = page.getByRole('dialog', { name: 'Compare' })
    await expect(node(comparison, 'Mask and hash')).toContainText('Removed')
    await expect(node(comparison, 'Filter rows')).toContainText('Changed')
    await expect(node(comparison, 'Join')).not.toContainText('Changed')
    await expect(row(comparison, 'Keep rows where')).toContainText("status = 'paid' and id > 1")
  })

  await test.step('the run still opens on the graph that it ran', async () => {
    await page.goto(`/runs/${runId}`)
    await expect(node(page, 'Mask and hash')).toContainText('4 rows')
    await node(page, 'Filter rows').click()
    await expect(page.getByRole('complementary', { name: 'Settings of Filter rows' })).toContainText(
      `"status = 'paid'"`,
    )
  })
})

const CHAIN: JobDocumentInput = {
  nodes: [
    { id: 'source', kind: 'source', label: 'In' },
    { id: 'filter', kind: 'transform', transform: 'filter', options: { condition: 'id > ${least}' } },
    { id: 'union', kind: 'transform', transform: 'union' },
    { id: 'target', kind: 'sink', label: 'Out' },
  ],
  edges: [
    { from: 'source', to: 'filter' },
    { from: 'filter', to: 'union' },
    { from: 'union', to: 'target' },
  ],
  parameters: [{ name: 'least', value: '5' }],
}

async function openJob(page: Page, api: Client, document: JobDocumentInput): Promise<string> {
  const { id } = await api.createJob({ body: { name: `Job ${randomUUID().slice(0, 8)}`, document } })
  await page.goto(`/jobs/${id}`)
  await expect(palette(page)).toBeVisible()
  return id
}

function showView(page: Page, name: string): Promise<void> {
  return page.getByRole('radiogroup', { name: 'View' }).locator('label', { hasText: name }).click()
}

test('what is typed in YAML shows on the canvas, and is undone there', async ({ page, api }) => {
  await openJob(page, api, CHAIN)
  await showView(page, 'YAML')
  await page.locator('.cm-line', { hasText: 'label: In' }).click()
  await page.keyboard.press('End')
  await page.keyboard.insertText('box')
  await showView(page, 'Canvas')
  await expect(node(page, 'Inbox')).toBeVisible()
  await page.keyboard.press('Control+z')
  await expect(node(page, 'In')).toBeVisible()
  await expect(saveState(page)).toHaveText('Draft 1')
})

test('an impossible link is refused with the reason', async ({ page, api }) => {
  await openJob(page, api, CHAIN)
  await hold(page, port(node(page, 'Union'), 'out'), node(page, 'Filter rows'))
  const cycle = '"Filter rows" already feeds "Union", so this would make a cycle.'
  await expect(page.getByText(cycle)).toBeVisible()
  await page.mouse.up()
  await expect(page.getByRole('alert').getByText(cycle)).toBeVisible()
  await drag(page, port(node(page, 'Union'), 'out'), node(page, 'In'))
  await expect(page.getByRole('alert').getByText('"In" is a source, so nothing goes into it.')).toBeVisible()
  await expect(saveState(page)).toHaveText('Draft 1')
})

test('nodes are pasted into another job, and linked and annotated by keyboard', async ({ page, api }) => {
  await openJob(page, api, CHAIN)
  const [first, last] = [await centre(node(page, 'Filter rows')), await centre(node(page, 'Union'))]
  await page.keyboard.down('Shift')
  await drag(page, { x: first.x, y: first.y - 120 }, last)
  await page.keyboard.up('Shift')
  await page.keyboard.press('Control+c')

  const id = await openJob(page, api, { nodes: CHAIN.nodes.slice(2) })
  await page.keyboard.press('Control+v')
  await node(page, 'Union 2').focus()
  await page.keyboard.press('n')
  await page.keyboard.type('Out')
  await page.keyboard.press('Enter')
  await expect(link(page, 'Union 2', 'Out')).toBeAttached()
  await page.keyboard.press('Shift+N')
  await input(page, 'Note').pressSequentially('Later: nightly')
  await page.keyboard.press('Control+s')
  await expect(saveState(page)).toHaveText('Draft 2')
  const { document } = await api.getJob({ params: { id } })
  expect(edgesOf(document)).toEqual(['filter > union-2', 'union-2 > target'])
  expect(document).toMatchObject({ parameters: CHAIN.parameters, notes: [{ text: 'Later: nightly' }] })
})

test('unsaved work survives a reload, and never overwrites a newer draft unasked', async ({ page, api, refusals }) => {
  page.on('dialog', (leaving) => void leaving.accept())
  const params = { id: await makeJob(api) }
  await page.goto(`/jobs/${params.id}?step=general`)
  await input(page, 'Parallelism').fill('3')
  await page.reload()
  await expect(input(page, 'Parallelism')).toHaveValue('3')

  await showView(page, 'Canvas')
  await dragFromPalette(page, 'Deduplicate', link(page, 'Source', 'Target'))
  await expect(page.getByRole('radio', { name: 'Wizard' })).toHaveCount(0)
  const { document } = await api.getJob({ params })
  await api.saveDraft({ params, body: { baseRevision: 1, document: { ...document, settings: { parallelism: 5 } } } })
  await page.reload()
  await expect(link(page, 'Deduplicate', 'Target')).toBeAttached()

  refusals.push(409)
  await button(page, 'Save').click()
  await expect(page.getByRole('dialog')).toContainText('changed somewhere else')
  expect((await api.getJob({ params })).document.settings.parallelism).toBe(5)
  await finishDialog(page, 'Save mine as the newest draft')
  expect((await api.getJob({ params })).document).toMatchObject({ nodes: { length: 3 }, settings: { parallelism: 3 } })
})
