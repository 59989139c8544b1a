import type { RunAction } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch } from '../support/databases.ts'
import { MemoryStore } from '../support/run.ts'
import { compute, graph, sink, source, step } from './support.ts'

const EVENTS = `create table t (id int primary key, n text, at timestamptz);
  insert into t values (1, '1', '2024-01-01 00:00:00Z'), (2, '2', '2024-01-01 00:00:01Z'), (3, '3', '2024-01-01 00:00:02Z')`

/** Gives versions of one incremental job, each with its own step. */
async function editedJob() {
  const [from, to, store] = [await scratch('postgres', EVENTS), await scratch('postgres'), new MemoryStore()]
  const version = (edited: ReturnType<typeof step>, settings = {}, cursor = 'at') =>
    graph({ from: source(from, ['t'], { cursor }), edited, to: sink(to) }, ['from > edited > to'], { store, settings })
  return { from, to, version }
}

describeWith(['postgres'], 'after an expression is edited', () => {
  test.each<RunAction>([{ kind: 'retry-rejected' }, { kind: 'reload' }, { kind: 'verify', repair: true }])(
    '%j doubles no row, even before the next sync, and nor does undoing the edit',
    async (action) => {
      const { from, to, version } = await editedJob()
      await from.sql(`update t set n = 'two' where id <> 2`)
      const settings = { errorLimit: { rows: 2 } }
      const first = version(compute('size', 'n::int'), settings)
      await first.ok()
      const mended = version(compute('size', 'length(n)::int'), settings)
      await mended.ok(action)
      await mended.ok({ kind: 'verify' })
      await from.sql(`update t set n = '555' where id <> 2`)
      await to.sql(`update t set n = '555' where id <> 2`)
      await first.ok()
      expect(await lines(to, 'select id, size from t order by id')).toEqual(['1|3', '2|2', '3|3'])
    },
  )

  test('a column that was left out for a while, and comes back masked, doubles no row', async () => {
    const { to, version } = await editedJob()
    await version(step('select')).ok()
    await version(step('select', { drop: ['n'] })).ok()
    await version(step('mask', { columns: [{ column: 'n' }] })).ok()
    expect(await lines(to, 'select id from t order by id')).toEqual(['1', '2', '3'])
  })

  test('verify says the same before the next sync as after it', async () => {
    const { version } = await editedJob()
    await version(compute('label', `'old'`)).ok()
    expect((await version(compute('label', `'new'`)).run({ kind: 'verify' })).errors).toEqual([])
  })
})

describeWith(['postgres'], 'verify behind a step', () => {
  test('does not delete as extra a row whose source row the step now rejects', async () => {
    const { from, to, version } = await editedJob()
    const job = version(step('cast', { columns: [{ column: 'n', type: 'int32' }] }))
    await job.ok()
    await from.sql(`update t set n = 'two' where id = 2`)
    const { errors } = await job.run({ kind: 'verify', repair: true, deleteExtras: true })
    expect(errors).toEqual([expect.stringContaining('None was deleted.')])
    expect(await lines(to, 'select n from t order by id')).toEqual(['1', '2', '3'])
  })

  test('says so when no column can be compared', async () => {
    const [from, to] = [await scratch('postgres', 'create table t as select 1 as n'), await scratch('postgres')]
    const job = graph({ from: source(from, ['t']), any: compute('n', 'random()'), to: sink(to) }, ['from > any > to'])
    expect((await job.run({ kind: 'verify' })).errors).toEqual([expect.stringContaining('cannot be compared')])
  })
})

describeWith(['postgres'], 'an incremental graph', () => {
  test('stops to ask when the time zone changes under a step that uses it', async () => {
    const { to, version } = await editedJob()
    const local = compute('local', '"at"::timestamp')
    await version(local, { timeZone: 'UTC' }).ok()
    const { errors } = await version(local, { timeZone: 'Asia/Shanghai' }).run()
    expect(errors).toEqual([expect.stringContaining('The time zone was UTC and is now Asia/Shanghai')])
    expect(await lines(to, 'select count(*) from t')).toEqual(['3'])
  })

  test('refuses a cursor that only a step makes', async () => {
    const { version } = await editedJob()
    const { errors } = await version(compute('day', '"at"::date'), {}, 'day').run()
    expect(errors).toEqual(['t: The cursor "day" is made by "edited", and the source has no such column.'])
  })
})
