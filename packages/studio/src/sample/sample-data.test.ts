import { checkJob } from '@penstock/core'
import { scratchDatabase, type ScratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { loadConnection } from '../connections/connections.ts'
import { withSession } from '../database/database.ts'
import { refusalOf } from '../testing/client.ts'
import { testStudio } from '../testing/test-studio.ts'
import { refreshSampleConnections } from './sample-connections.ts'
import { SHOP_TABLES } from './shop.ts'

/** Hands the studio's database to a role of its own, as an administrator of an external server would. */
function ownerWith(rights: string) {
  return async ({ url, database, sql }: ScratchDatabase) => {
    await sql(
      `create role ${database} login ${rights} password 'owner'; alter database ${database} owner to ${database}`,
    )
    onTestFinished(async () => {
      const other = await scratchDatabase('postgres')
      await other.sql(`
        drop database if exists ${database}_sample_shop with (force);
        drop database if exists ${database}_sample_target with (force);
        drop role if exists ${database}_sample, ${database}`)
      await other.drop()
    })
    return Object.assign(new URL(url), { username: database, password: 'owner' }).href
  }
}

describeWith(['postgres'], 'sample data', () => {
  test('is made once, under a role that cannot reach the studio', async () => {
    await using app = await testStudio({ databaseUrl: ownerWith('createdb createrole') })
    const [sample, again] = await Promise.all([1, 2].map(() => app.client.createSampleData({ body: { locale: 'zh' } })))
    expect(again).toEqual(sample)
    expect(await app.client.listConnections()).toHaveLength(2)
    const job = await app.client.getJob({ params: { id: sample!.jobId } })
    expect([job.name, checkJob(job.document)]).toEqual(['同步示例商店', []])

    const query = async (id: string, sql: string, database?: string) => {
      const { options } = await loadConnection(app.studio, id)
      return withSession(
        { ...options, ...(database && { database }) },
        async (client) => (await client.query(sql)).rows,
      )
    }
    const countAll = `select ${SHOP_TABLES.map((name) => `(select count(*)::int from ${name})`).join(' + ')} as count`
    expect(await query(sample!.sourceConnectionId, countAll)).toEqual([{ count: 202_012 }])
    expect(await query(sample!.targetConnectionId, "select from pg_tables where schemaname = 'public'")).toEqual([])
    await expect(query(sample!.sourceConnectionId, 'select 1', app.scratch.database)).rejects.toThrow(
      'permission denied',
    )

    // As after a restart on another port.
    const params = { id: sample!.sourceConnectionId }
    const { name, options } = await app.client.getConnection({ params })
    await app.client.updateConnection({ params, body: { name, options: { ...options, port: 1, password: 'old' } } })
    await refreshSampleConnections(app.studio)
    await app.client.deleteNode({ params: job })
    await app.client.deleteConnection({ params: { id: sample!.targetConnectionId } })
    expect(await app.client.createSampleData()).toEqual(sample)
    expect(await query(sample!.sourceConnectionId, countAll)).toEqual([{ count: 202_012 }])
    expect(await query(sample!.targetConnectionId, 'select 1 as one')).toEqual([{ one: 1 }])
  })

  test.for(['', 'createrole'])('says which rights are missing, and leaves nothing, given "%s"', async (rights) => {
    await using app = await testStudio({ databaseUrl: ownerWith(rights) })
    expect((await refusalOf(app.client.createSampleData())).message).toContain('CREATEDB, CREATEROLE')
    expect(await app.client.listConnections()).toEqual([])
    expect(await app.scratch.sql(`select 1 from pg_roles where rolname = '${app.scratch.database}_sample'`)).toEqual([])
  })
})
