import { openEndpoint } from '@penstock/connectors'
import { manifestOf } from '@penstock/connectors/manifests'
import { databaseSyncJob, rowsWhere, takeRows, type Batch } from '@penstock/core'
import { runJob, type Connectors } from '@penstock/engine'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { MemoryStore } from '../support/run.ts'
import { NO_FAULTS, type Faults } from './checker.ts'
import { Rig, ROUTES } from './rig.ts'

type Damage = (batch: Batch) => Batch

/** The batch with other rows in place of its first. */
function startingWith(batch: Batch, ...rows: number[]) {
  return takeRows(batch, [...rows, ...rowsWhere(batch.length, (row) => row > 0)])
}

const BROKEN_SINKS: [string, Damage, Partial<Faults>][] = [
  ['drops a row', (batch) => startingWith(batch), { missing: 1 }],
  ['doubles a row', (batch) => startingWith(batch, 0, 0), { doubled: 1 }],
  ['drops one row and doubles another', (batch) => startingWith(batch, 1), { missing: 1, doubled: 1 }],
  [
    'alters a row',
    (batch) => ({ ...batch, columns: batch.columns.with(1, startingWith(batch, 1).columns[1]!) }),
    { altered: 1 },
  ],
]

/** The real connectors, with a sink that damages the first batch that it is given. */
function connectorsThat(damage: Damage): Connectors {
  async function* damaged(batches: AsyncIterable<Batch> | Iterable<Batch>) {
    let count = 0
    for await (const batch of batches) yield count++ === 0 ? damage(batch) : batch
  }
  return {
    manifestOf,
    async openEndpoint(...args) {
      const endpoint = await openEndpoint(...args)
      const sink = endpoint.sink!
      const openTask = sink.openTask.bind(sink)
      sink.openTask = async (load, task) => {
        const writer = await openTask(load, task)
        const write = writer.write.bind(writer)
        return Object.assign(writer, { write: (batches: Iterable<Batch>) => write(damaged(batches)) })
      }
      return endpoint
    },
  }
}

for (const [from, to] of ROUTES) {
  describeWith([from, to], `the checker, on ${to}`, () => {
    const rig = Rig.forSuite(from, to)

    test.for(BROKEN_SINKS)('catches a sink that %s', async ([, damage, faults]) => {
      await rig.setUp('append')
      const document = databaseSyncJob({
        source: { ...rig.job.source, connection: 'from' },
        sink: { connection: 'to' },
      })
      const report = await runJob(
        { jobKey: 'job', runId: 'run', document, connections: { from: rig.from.connection, to: rig.to.connection } },
        { store: new MemoryStore(), signal: new AbortController().signal, onEvent: () => {} },
        connectorsThat(damage),
      )
      expect(report.status).toBe('succeeded')
      expect((await rig.audit()).faults).toEqual({ ...NO_FAULTS, ...faults })
      await expect(rig.expectNoHalfLoad()).rejects.toThrow('a reader saw part of orders')
    })
  })
}
