import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { scratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { PRISMA_DIR, schemaDiff } from '../../scripts/schema-diff.ts'
import { getRun } from '../runs/read.ts'
import { MIGRATIONS } from '../testing/test-studio.ts'
import { openDatabase, withSession } from './database.ts'
import { migrate } from './migrate.ts'

async function emptyDatabase() {
  const database = await scratchDatabase('postgres')
  onTestFinished(database.drop)
  return {
    ...database,
    migrate: (folder = MIGRATIONS) =>
      withSession({ connectionString: database.url }, (client) => migrate(client, folder)),
  }
}

describeWith(['postgres'], 'migrations', () => {
  test('match the schema, and a change to it shows as drift', async () => {
    const { url } = await emptyDatabase()
    expect(await schemaDiff(url)).toBe('')
    const changed = `${readFileSync(`${PRISMA_DIR}/schema.prisma`, 'utf8')}\nmodel Extra {\n  id Int @id\n}\n`
    expect(await schemaDiff(url, changed)).toContain('CREATE TABLE "Extra"')
  })

  test('are applied once when three processes start together', async () => {
    const database = await emptyDatabase()
    await Promise.all([database.migrate(), database.migrate(), database.migrate()])
    expect((await database.sql('select migration_name from _prisma_migrations order by 1')).flat()).toEqual(
      readdirSync(MIGRATIONS).filter((name) => /^\d/.test(name)),
    )
  })

  test('keep the runs of a studio that has only the first', async () => {
    const database = await emptyDatabase()
    const first = mkdtempSync(join(tmpdir(), 'penstock-migrations-'))
    onTestFinished(() => rmSync(first, { recursive: true }))
    cpSync(join(MIGRATIONS, '0001_initial'), join(first, '0001_initial'), { recursive: true })
    await database.migrate(first)
    await database.sql(`
      insert into "Node" (id, name, "updatedAt") values ('job', 'Orders', now());
      insert into "Job" (id, document) values ('job', '{}');
      insert into "Run" (id, "jobId", draft, action, "workerGroup", totals, "queuedAt")
        values ('run', 'job', '{}', '{"kind":"sync"}', 'default', '{}', '2024-03-01 00:00:00Z')`)
    await database.migrate()
    const db = openDatabase(database.url)
    const { inputs } = await getRun(db, 'run').finally(() => db.$disconnect())
    expect(inputs).toEqual({ time: '2024-03-01T00:00:00.000Z', parameters: {}, jobName: 'Orders' })
    expect(await database.sql(`select value from "Setting" where key = 'retention'`)).toEqual([
      ['{"runs":null,"logs":null,"rejectedRows":null}'],
    ])
  })

  test('refuse a database that another release has migrated', async () => {
    const database = await emptyDatabase()
    await database.migrate()
    await database.sql(
      "insert into _prisma_migrations (id, checksum, migration_name, finished_at) values ('x', 'x', '9999_later', now())",
    )
    await expect(database.migrate()).rejects.toThrow('9999_later')
  })
})
