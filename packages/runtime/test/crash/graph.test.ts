import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, tableNames } from '../support/databases.ts'
import { bundledCommand } from './command.ts'
import { MOMENTS, READ_OF_ROWS, type MomentName } from './moments.ts'
import { Rig } from './rig.ts'
import { SPLITS } from './scenarios.ts'
import { reached } from './wiretap.ts'

const command = bundledCommand()

describeWith(['mariadb', 'postgres'], 'a run with transforms that is killed', () => {
  const rig = Rig.forSuite('mariadb', 'postgres')

  /** Runs of one job, in which the label is computed and goes to each of `targets`. */
  function jobInto(...targets: string[]) {
    const folder = command.newFolder()
    const connections = Object.fromEntries(
      (['from', 'to'] as const).map((end) => [
        end,
        { connector: rig[end].connection.connector, ...rig[end].connection.options },
      ]),
    )
    return (expression: string) => {
      const nodes = [
        { id: 'from', kind: 'source', connection: 'from', tables: [{ name: 'orders', splits: SPLITS }] },
        { id: 'step', kind: 'transform', transform: 'compute', options: { columns: [{ name: 'label', expression }] } },
        ...targets.map((name) => ({ id: name, kind: 'sink', connection: 'to', tables: [{ source: 'orders', name }] })),
      ]
      const edges = [{ from: 'from', to: 'step' }, ...targets.map((to) => ({ from: 'step', to }))]
      writeFileSync(
        join(folder, 'job.json'),
        JSON.stringify({ connections, nodes, edges, settings: { parallelism: 1 } }),
      )
      return command.start(['run', join(folder, 'job.json')], {}, folder)
    }
  }

  async function kill(run: ReturnType<typeof command.start>, moment: MomentName) {
    const link = await reached(rig.to.holdAt(MOMENTS[moment]), run.ended)
    expect(await run.kill()).toBe(true)
    link.cut()
    rig.from.reset()
  }

  test.for([
    ['keeps the splits that were staged', 'lower(label)', SPLITS - 2],
    ['keeps none once the step has been edited', `label || ' as first written'`, SPLITS],
  ] as const)('%s', async ([, first, reads]) => {
    await rig.setUp('new table')
    const start = jobInto('orders')
    await kill(start(first), 'after two splits are staged')
    expect((await start('lower(label)').ended).code).toBe(0)
    await rig.expectDelivered()
    expect(rig.from.count(READ_OF_ROWS)).toBe(reads)
  })

  test('between two targets’ commits finishes the second, and leaves the first alone', async () => {
    await rig.setUp('new table')
    const start = jobInto('orders', 'items')
    await kill(start('lower(label)'), 'after the commit')
    expect(await start('lower(label)').ended).toEqual({ code: 0, log: expect.stringContaining('skipped') })
    expect(await tableNames(rig.target)).toEqual(['items', 'orders'])
    const expected = await lines(rig.source, 'select * from orders order by id')
    for (const table of ['orders', 'items'])
      expect(await lines(rig.target, `select * from ${table} order by id`)).toEqual(expected)
    expect(rig.from.count(READ_OF_ROWS)).toBe(1)
  })
})
