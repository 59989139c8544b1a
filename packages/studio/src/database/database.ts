import { PrismaPg } from '@prisma/adapter-pg'
import pg from 'pg'
import { Prisma, PrismaClient } from '../generated/client.ts'

export type Database = PrismaClient
/** The database itself, or a transaction on it. */
export type Queries = Prisma.TransactionClient

export const CONNECT_TIMEOUT_MS = 10_000

/** Connects on first use. */
export function openDatabase(connectionString: string): Database {
  const adapter = new PrismaPg({
    connectionString,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    // The adapter reads and writes times without their offset.
    // oxlint-disable-next-line typescript/no-misused-promises -- The pool awaits it, though its type says void.
    onConnect: (client) => client.query("SET TimeZone = 'UTC'"),
  })
  return new PrismaClient({ adapter, errorFormat: 'minimal', transactionOptions: { maxWait: 15_000, timeout: 60_000 } })
}

/** Lends a session of its own, for what cannot run in a transaction or on a pool. */
export async function withSession<Result>(
  config: pg.ClientConfig,
  use: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = new pg.Client({ connectionTimeoutMillis: CONNECT_TIMEOUT_MS, ...config })
  client.on('error', () => {}) // The query in flight rejects with the same error.
  try {
    await client.connect()
    return await use(client)
  } finally {
    await client.end()
  }
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof Prisma.PrismaClientKnownRequestError && error.code === 'P2002'
}
