import { createHash, randomUUID } from 'node:crypto'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { PenstockError, say } from '@penstock/core'
import type pg from 'pg'
import { LOCKS } from './locks.ts'

// Prisma's own ledger, so that its tools agree on what is applied.
const CREATE_LEDGER = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`

interface Migration {
  readonly name: string
  readonly sql: string
  readonly checksum: string
}

async function readMigrations(folder: string): Promise<Migration[]> {
  const entries = await readdir(folder, { withFileTypes: true })
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name)
  return Promise.all(
    names.toSorted().map(async (name) => {
      const sql = (await readFile(join(folder, name, 'migration.sql'), 'utf8')).replaceAll('\r\n', '\n')
      return { name, sql, checksum: createHash('sha256').update(sql).digest('hex') }
    }),
  )
}

async function apply(client: pg.ClientBase, { name, sql, checksum }: Migration): Promise<void> {
  await client.query('BEGIN')
  try {
    await client.query(sql)
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksum, name],
    )
    await client.query('COMMIT')
  } catch (error) {
    await client.query('ROLLBACK')
    throw error
  }
}

/** Applies the migrations that are missing, with no Prisma engine. Any number of processes may call it at once. */
export async function migrate(client: pg.ClientBase, folder: string): Promise<void> {
  const migrations = await readMigrations(folder)
  await client.query('SELECT pg_advisory_lock($1)', [LOCKS.migrations])
  try {
    await client.query(CREATE_LEDGER)
    const { rows: applied } = await client.query<Omit<Migration, 'sql'>>(
      'SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL',
    )
    const unknown = applied.find((row) => !migrations.some(({ checksum }) => checksum === row.checksum))
    if (unknown) {
      throw new PenstockError(
        'invalid',
        say(
          `The studio's database has a migration "${unknown.name}" that this Penstock does not know.`,
          `Penstock 数据库中的迁移“${unknown.name}”不属于当前版本。`,
        ),
        say(
          'Run the release that last used it or a newer one, or use another data folder or DATABASE_URL.',
          '请使用上次的版本或更新的版本，或改用其他数据目录或 DATABASE_URL。',
        ),
      )
    }
    for (const migration of migrations) {
      if (!applied.some(({ name }) => name === migration.name)) await apply(client, migration)
    }
  } finally {
    await client.query('SELECT pg_advisory_unlock($1)', [LOCKS.migrations])
  }
}
