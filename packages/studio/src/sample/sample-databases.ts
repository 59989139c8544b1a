import { createHash, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto'
import { say } from '@penstock/core'
import pg from 'pg'
import { withSession } from '../database/database.ts'
import { Refusal } from '../refusal.ts'
import type { Sample } from './sample-login.ts'
import { CREATE_SHOP } from './shop.ts'

const INSUFFICIENT_PRIVILEGE = '42501'
const SCRAM_ITERATIONS = 4_096

function lacksRights(): Refusal {
  return new Refusal(422, {
    code: 'denied',
    message: say(
      "Sample data needs a role and two databases on the studio's Postgres server, and the user in DATABASE_URL may not create them.",
      '示例数据需要在 Penstock 的 Postgres 服务器上创建一个角色和两个库，但 DATABASE_URL 中的用户没有相应权限。',
    ),
    remedy: say(
      "Give that user CREATEDB, CREATEROLE and ownership of the studio's database, or add a connection to a database of your own.",
      '请授予该用户 CREATEDB、CREATEROLE 权限并使其成为 Penstock 数据库的所有者，或者添加你自己的数据源。',
    ),
  })
}

/** What Postgres stores for a password. Sending this instead keeps the password out of the server's log. */
function scramVerifier(password: string): string {
  const salt = randomBytes(16)
  const salted = pbkdf2Sync(password, salt, SCRAM_ITERATIONS, 32, 'sha256')
  const keyFor = (side: string): Buffer => createHmac('sha256', salted).update(`${side} Key`).digest()
  const storedKey = createHash('sha256').update(keyFor('Client')).digest('base64')
  return `SCRAM-SHA-256$${SCRAM_ITERATIONS}:${salt.toString('base64')}$${storedKey}:${keyFor('Server').toString('base64')}`
}

async function holds(client: pg.Client, query: string, ...values: string[]): Promise<boolean> {
  return (await client.query(query, values)).rows.length > 0
}

/** One transaction, so no role is left that could reach the studio's database. */
async function createRole(admin: pg.Client, { login: { user, password } }: Sample): Promise<void> {
  const role = pg.escapeIdentifier(user)
  const studioDatabase = pg.escapeIdentifier(admin.database ?? '')
  await admin.query('BEGIN')
  if (!(await holds(admin, 'SELECT FROM pg_roles WHERE rolname = $1', user))) {
    await admin.query(`CREATE ROLE ${role} LOGIN; GRANT ${role} TO CURRENT_USER`)
  }
  await admin.query(`ALTER ROLE ${role} PASSWORD ${pg.escapeLiteral(scramVerifier(password))}`)
  await admin.query(`REVOKE CONNECT ON DATABASE ${studioDatabase} FROM PUBLIC`)
  // For one who does not own the database, that REVOKE only warns.
  if (await holds(admin, "SELECT WHERE has_database_privilege($1, current_database(), 'CONNECT')", user))
    throw lacksRights()
  if (!(await holds(admin, 'SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolcreatedb)')))
    throw lacksRights()
  await admin.query('COMMIT')
}

async function createDatabase(admin: pg.Client, name: string, owner: string): Promise<void> {
  const database = pg.escapeIdentifier(name)
  if (!(await holds(admin, 'SELECT FROM pg_database WHERE datname = $1', name))) {
    await admin.query(
      `CREATE DATABASE ${database} OWNER ${pg.escapeIdentifier(owner)} TEMPLATE template0 ENCODING 'UTF8'`,
    )
  }
  await admin.query(`REVOKE ALL ON DATABASE ${database} FROM PUBLIC`)
}

/** Makes whatever is missing. `admin` is a session on the studio's database, to be closed if this throws. */
export async function createSampleDatabases(admin: pg.Client, sample: Sample): Promise<void> {
  const { login, databases } = sample
  try {
    await createRole(admin, sample)
    for (const name of Object.values(databases)) await createDatabase(admin, name, login.user)
  } catch (error) {
    throw error instanceof pg.DatabaseError && error.code === INSUFFICIENT_PRIVILEGE ? lacksRights() : error
  }
  await withSession({ ...login, database: databases.source, ssl: admin.ssl }, async (shop) => {
    if (!(await holds(shop, "SELECT FROM pg_tables WHERE schemaname = 'public'"))) await shop.query(CREATE_SHOP)
  })
}
