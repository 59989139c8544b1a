import { runEnd, testStudio } from '@penstock/studio/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { bundledCommand } from './command.ts'
import { MOMENTS, type MomentName } from './moments.ts'
import { Rig } from './rig.ts'
import type { ScenarioName } from './scenarios.ts'
import { reached } from './wiretap.ts'

const command = bundledCommand()

/** The first worker wakes at the last moment of its successor's run, or with none given, after that run. */
const FREEZES: ['postgres' | 'mariadb', ScenarioName, MomentName, wakes?: MomentName][] = [
  ['postgres', 'append', 'before the commit'],
  ['postgres', 'new table', 'after two splits are staged', 'during a write'],
  ['mariadb', 'append in splits', 'after the commit'],
  ['mariadb', 'SQL before the load', 'before the SQL before the load'],
]

describeWith(['mariadb', 'postgres'], 'a worker that is frozen past its lease', () => {
  const rigs = { postgres: Rig.forSuite('mariadb', 'postgres'), mariadb: Rig.forSuite('postgres', 'mariadb') }

  test.for(FREEZES)('changes nothing when it wakes: into %s, %s, %s', async ([to, scenario, freezes, wakes]) => {
    const rig = rigs[to]
    await using app = await testStudio({ leaseSeconds: 3 })
    const startWorker = () => command.start(['worker'], app.environment)
    const frozen = startWorker()
    await rig.setUp(scenario)
    const job = await app.addJob(rig.from.connection, rig.to.connection, {
      ...rig.job,
      source: { ...rig.job.source, allTables: false },
    })
    const held = rig.to.holdAt(MOMENTS[freezes])
    const run = await app.client.startRun({ params: job })
    await reached(held, frozen.ended)
    frozen.signal('SIGSTOP')

    const successor = startWorker()
    const pause = wakes ? await reached(rig.to.holdAt(MOMENTS[wakes]), successor.ended) : undefined
    if (!pause) await runEnd(app.client, run)
    ;(await held).release()
    frozen.signal('SIGCONT')
    await expect.poll(frozen.output).toContain(`Could not record run ${run.id}`)
    frozen.signal('SIGTERM')
    await frozen.ended
    pause?.release()

    const { status, resumed } = await runEnd(app.client, run)
    await successor.kill()
    await rig.expectDelivered()
    expect({ status, resumed }).toEqual({ status: 'succeeded', resumed: true })
  })
})
