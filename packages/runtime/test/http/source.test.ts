import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { serve } from '../../../connectors/test/http/support.ts'
import { scratch } from '../support/databases.ts'
import { MemoryStore, runSync } from '../support/run.ts'

describeWith(['postgres'], 'an API into a table', () => {
  test('other parameters have a watermark of their own, so their older rows are not passed over', async () => {
    const api = await serve(({ query }) => [
      { state: query.state, at: query.state === 'open' ? '2024-06-01' : '2020-01-01' },
    ])
    const [from, to] = [{ connection: { connector: 'http', options: { url: api.origin } } }, await scratch('postgres')]
    const store = new MemoryStore()
    for (const state of ['open', 'closed', 'closed'])
      await runSync(from, to, {
        store,
        source: { cursor: 'at', tables: [{ name: 't', options: { parameters: { state } } }] },
      })
    expect(await to.sql('select state from t order by at')).toEqual([['closed'], ['open']])
  })

  test('a field that comes after the sampled pages fails the table, unchanged, until it is listed', async () => {
    const api = await serve(({ query }) => [[{ id: 1 }], [{ id: 2, late: 'x' }], []][Number(query.page) - 1])
    const [from, to] = [{ connection: { connector: 'http', options: { url: api.origin } } }, await scratch('postgres')]
    const run = (types?: object) =>
      runSync(from, to, { source: { tables: [{ name: 't', options: { paging: 'page', samplePages: 1, types } }] } })
    expect((await run()).report.tables[0].error?.message.en).toMatch(/page 2, line 1: the key "late"/)
    await run({ late: 'text' })
    expect(await to.sql('select * from t order by id')).toEqual([
      ['1', null],
      ['2', 'x'],
    ])
  })
})
