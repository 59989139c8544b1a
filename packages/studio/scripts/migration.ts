// npm run migration -w @penstock/studio -- SERVER_URL [NAME]
// Compares the migrations with the schema in a throwaway database. With NAME, writes the difference as a migration.
import { mkdir, readdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import pg from 'pg'
import { PRISMA_DIR, schemaDiff } from './schema-diff.ts'

async function diffOn(serverUrl: string): Promise<string> {
  const url = new URL(serverUrl)
  const database = `penstock_migration_${process.pid}`
  url.pathname = database
  const server = new pg.Client(serverUrl)
  await server.connect()
  try {
    await server.query(`CREATE DATABASE ${database}`)
    return await schemaDiff(url.href)
  } finally {
    await server.query(`DROP DATABASE IF EXISTS ${database}`).finally(() => server.end())
  }
}

async function writeMigration(name: string, sql: string): Promise<string> {
  const migrations = join(PRISMA_DIR, 'migrations')
  const count = (await readdir(migrations, { withFileTypes: true })).filter((entry) => entry.isDirectory()).length
  const folder = join(migrations, `${String(count + 1).padStart(4, '0')}_${name}`)
  await mkdir(folder)
  await writeFile(join(folder, 'migration.sql'), sql)
  return folder
}

const [serverUrl, name] = process.argv.slice(2)
if (!serverUrl) {
  console.error('Usage: npm run migration -w @penstock/studio -- postgres://USER:PASSWORD@HOST:PORT/postgres [NAME]')
  process.exit(2)
}

const sql = await diffOn(serverUrl)
if (!sql) console.log('The migrations match the schema.')
else if (name) console.log(`Wrote ${await writeMigration(name, sql)}`)
else {
  console.error(`The migrations lack this; give a name to write it as one.\n\n${sql}`)
  process.exitCode = 1
}
