import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { ScratchDatabase } from '@penstock/testing'
import { isPostgres } from '../support/databases.ts'

const DONE = 'statements done'

/** Runs statements in the server's own client, and gives what ends their transaction. */
export async function openTransaction(database: ScratchDatabase, statements: string) {
  const { file, args, env } = database.server.client(database.database, isPostgres(database) ? [] : ['--unbuffered'])
  const client = spawn(file, args, { env: { ...process.env, ...env } })
  let output = ''
  client.stderr.on('data', (text: Buffer) => (output += text.toString()))
  const closed = once(client, 'close')
  // At this level MySQL locks only the rows that are written.
  client.stdin
    .write(`set session ${isPostgres(database) ? 'characteristics as' : ''} transaction isolation level read committed;
    begin; ${statements}; select '${DONE}';\n`)
  await new Promise<void>((resolve, reject) => {
    client.stdout.on('data', (text: Buffer) => (output += text.toString()).includes(DONE) && resolve())
    void closed.then(() => reject(new Error(output)))
  })
  return async (ending: 'commit' | 'rollback') => {
    client.stdin.end(`${ending};\n`)
    const [code] = await closed
    if (code !== 0 && ending === 'commit') throw new Error(output)
  }
}
