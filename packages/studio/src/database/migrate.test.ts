import { readdirSync, readFileSync } from 'node:fs'
import { scratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { PRISMA_DIR, schemaDiff } from '../../scripts/schema-diff.ts'
import { MIGRATIONS } from '../testing/test-studio.ts'
import { withSession } from './database.ts'
import { migrate } from './migrate.ts'

async function emptyDatabase() {
  const database = await scratchDatabase('postgres')
  onTestFinished(database.drop)
  return {
    ...database,
    migrate: () => withSession({ connectionString: database.url }, (client) => migrate(client, MIGRATIONS)),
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

  test('refuse a database that another release has migrated', async () => {
    const database = await emptyDatabase()
    await database.migrate()
    await database.sql(
      "insert into _prisma_migrations (id, checksum, migration_name, finished_at) values ('x', 'x', '9999_later', now())",
    )
    await expect(database.migrate()).rejects.toThrow('9999_later')
  })
})
