import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { jobDocumentSchema } from '@penstock/core'
import { testStudio } from '@penstock/studio/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { scratch, withRights } from './support/databases.ts'
import { CANARY, expectExit, Penstock } from './support/penstock.ts'

describeWith(['mariadb', 'postgres'], 'an exported job', () => {
  test('runs on the command line, and is imported again as it was', async () => {
    const [shop, warehouse] = await Promise.all([scratch('mariadb'), scratch('postgres')])
    await shop.sql(`create table orders (id bigint primary key, city_id int, phone varchar(20), total decimal(20,2));
      insert into orders values (9007199254740993, 1, '13800138000', 123456789012345678.90), (2, 2, null, 5), (3, 1, 'x', 0)`)
    const penstock = new Penstock()
    const root = join(penstock.folder, 'files')
    mkdirSync(join(root, 'in ${x} $[yyyy]'), { recursive: true })
    writeFileSync(join(root, 'in ${x} $[yyyy]', 'cities.csv'), 'id,city\n1,西安\n')
    await using studio = await testStudio({ environment: { PENSTOCK_FILE_ROOTS: root } })
    const { client } = studio
    const connect = async (name: string, connection: { connector: string; options: object }) =>
      (await client.createConnection({ body: { name, ...connection, options: { ...connection.options } } })).id
    const from = await connect('The shop', (await withRights(shop, 'select', ['orders'], CANARY)).connection)
    const files = await connect('files', { connector: 'file', options: { path: 'in ${x} $[yyyy]' } })
    const to = await connect('数仓', warehouse.connection)
    const step = (transform: string, options: object) => ({ id: transform, kind: 'transform', transform, options })
    const document = jobDocumentSchema.parse({
      nodes: [
        { id: 'orders', kind: 'source', connection: from, tables: [{ name: 'orders' }] },
        {
          id: 'cities',
          kind: 'source',
          connection: files,
          tables: [{ name: 'cities', options: { path: 'cities.csv' } }],
        },
        step('lookup', { on: [{ left: 'city_id', right: 'id' }] }),
        step('filter', { condition: 'total > ${least}\nand id > 0' }),
        step('mask', { columns: [{ column: 'phone', keepLast: 4 }] }),
        step('compute', { columns: [{ name: 'note', expression: "'no $${x}'" }] }),
        { id: 'out', label: 'Costs ${nothing}', kind: 'sink', connection: to },
      ],
      edges: [
        { from: 'orders', to: 'lookup', toPort: 'left' },
        { from: 'cities', to: 'lookup', toPort: 'right' },
        { from: 'lookup', to: 'filter' },
        { from: 'filter', to: 'mask' },
        { from: 'mask', to: 'compute' },
        { from: 'compute', to: 'out' },
      ],
      parameters: [{ name: 'least', value: '1' }],
      layout: { orders: { x: 0, y: -20.5 } },
      notes: [{ id: 'n', text: 'Ask ${someone} \n', x: 1, y: 2 }],
    })

    const { text, variables } = await client.exportJob({ body: { document } })
    expect(text).not.toContain(CANARY)
    expect(variables.map(({ name }) => name).toSorted()).toEqual(['POSTGRES_PASSWORD', 'THE_SHOP_PASSWORD'])
    const file = penstock.file('job.yaml', text)
    const env = { THE_SHOP_PASSWORD: CANARY, POSTGRES_PASSWORD: String(warehouse.connection.options['password']) }
    expectExit(await penstock.run(['run', file], env), 0)
    expect(await warehouse.sql('select id, phone, total, city, note from orders order by id')).toEqual([
      ['2', null, '5.00', null, 'no ${x}'],
      ['9007199254740993', '*******8000', '123456789012345678.90', '西安', 'no ${x}'],
    ])

    const { id } = await client.importJob({ body: { name: 'Again', text } })
    expect((await client.getJob({ params: { id } })).document).toEqual(document)
    expect(await client.listConnections()).toHaveLength(3)

    const lineOf = (part: string) => text.slice(0, text.indexOf(part)).split('\n').length
    const broken = (part: string, typo: string) => penstock.file('job.yaml', text.replace(part, typo))
    expectExit(
      await penstock.run(['run', broken('keepLast', 'keeplast'), '--check'], env),
      2,
      new RegExp(`job.yaml: Line ${lineOf('keepLast')}, .*keeplast`),
    )
    const failed = await penstock.run(['run', broken('and id > 0', 'and idd > 0')], env)
    expect(failed.code).not.toBe(0)
    expect(failed.stderr).toMatch(new RegExp(`job.yaml: Line ${lineOf('and id > 0')}, .*idd`))
  })
})
