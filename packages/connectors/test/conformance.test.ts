import { takeRows, type Batch, type Endpoint, type Sink, type Source } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import type { Driver } from './conformance/driver.ts'
import { describeConformance, runCheck } from './conformance/suite.ts'
import { mariadbDriver, mysqlDriver, postgresDriver } from './drivers/sql.ts'

for (const driver of [mariadbDriver, mysqlDriver, postgresDriver]) describeConformance(driver)

/** The object with some methods replaced. */
function altered<Subject extends object>(subject: Subject, changes: Partial<Subject>): Subject {
  return Object.assign(Object.create(subject), changes)
}

type Fault = (source: Source, sink: Sink) => Partial<Endpoint>

function broken(fault: Fault): Driver {
  return altered(mariadbDriver, {
    async create() {
      const subject = await mariadbDriver.create()
      return altered(subject, {
        async open(signal) {
          const endpoint = await subject.open(signal)
          return altered(endpoint, fault(endpoint.source!, endpoint.sink!))
        },
      })
    },
  })
}

const changingBatches =
  (change: (batch: Batch) => Batch): Fault =>
  (_, sink) => ({
    sink: altered(sink, {
      async openTask(load, task) {
        const writer = await sink.openTask(load, task)
        return altered(writer, { write: async (batches) => writer.write((await Array.fromAsync(batches)).map(change)) })
      },
    }),
  })

const FAULTS: [fault: string, check: string, Fault][] = [
  [
    'loses a row',
    'a new table appears only at the commit, whole, and nothing else stays',
    changingBatches((batch) => takeRows(batch, [0])),
  ],
  [
    'mixes values up, with the row count right',
    'every logical type is written and read exactly',
    changingBatches((batch) => ({ ...batch, columns: batch.columns.with(2, takeRows(batch, [1, 0, 2]).columns[2]!) })),
  ],
  [
    'leaves NULLs out of its splits',
    'splits hold every row once',
    (source) => ({
      source: altered(source, {
        read: ({ split, ...request }) =>
          source.read({ ...request, split: { range: split?.range && { ...split.range, orNull: false } } }),
      }),
    }),
  ],
  [
    'ignores fences',
    'an attempt with a lower fence can neither commit nor claim',
    (_, sink) => ({ sink: altered(sink, { openTask: (load, task) => sink.openTask({ ...load, fence: 2 }, task) }) }),
  ],
  [
    'leaves its staging behind',
    'an abandoned load leaves nothing',
    (_, sink) => ({
      sink: altered(sink, {
        claim: async (keys) => altered(await sink.claim(keys), { abandon: async () => new Map() }),
      }),
    }),
  ],
]

describeWith(['mariadb'], 'the conformance suite', () => {
  test.each(FAULTS)('catches a connector that %s', async (_, check, fault) => {
    await expect(runCheck(broken(fault), check)).rejects.toMatchObject({ name: 'AssertionError' })
  })
})
