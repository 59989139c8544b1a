import { databaseSyncJob, say } from '@penstock/core'
import type { Parsed, SampleData, User } from '../api/contract.ts'
import { withSession } from '../database/database.ts'
import { LOCKS } from '../database/locks.ts'
import { freeName } from '../free-name.ts'
import type { Studio } from '../studio.ts'
import { changeTree } from '../tree/rules.ts'
import { insertNode } from '../tree/tree.ts'
import { createSampleConnections, SAMPLE_CONNECTIONS } from './sample-connections.ts'
import { createSampleDatabases } from './sample-databases.ts'
import { sampleOf } from './sample-login.ts'
import { SHOP_TABLES } from './shop.ts'

const JOB = { id: 'sample-job', name: say('Copy the sample shop', '同步示例商店') }

/** Makes whatever part of the sample is missing, and leaves the rest as the user has it. */
export async function createSampleData(
  studio: Studio,
  user: User,
  { locale, timeZone }: Parsed<'createSampleData', 'body'>,
): Promise<SampleData> {
  const sample = sampleOf(studio)
  const { source, target } = SAMPLE_CONNECTIONS
  const document = databaseSyncJob({
    source: {
      connection: source.id,
      database: sample.databases.source,
      schema: 'public',
      tables: SHOP_TABLES.map((name) => ({ name })),
    },
    sink: { connection: target.id, database: sample.databases.target, schema: 'public', mode: 'overwrite' },
    settings: { timeZone },
  })

  await withSession({ connectionString: studio.settings.databaseUrl }, async (admin) => {
    await admin.query('SELECT pg_advisory_lock($1)', [LOCKS.sampleData]) // Held until the session ends.
    await createSampleDatabases(admin, sample)
    await createSampleConnections(studio, locale)
    await changeTree(studio.db, async (tx) => {
      if ((await tx.node.count({ where: { id: JOB.id } })) > 0) return
      const name = freeName(JOB.name[locale], await tx.node.findMany({ where: { parentId: null } }))
      await insertNode(tx, user, { id: JOB.id, name, parentId: null }, document)
    })
  })
  return { jobId: JOB.id, sourceConnectionId: source.id, targetConnectionId: target.id }
}
