import { globSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { ensurePackages, findProgram } from '../install/debian.ts'
import { HOST, PASSWORD, USER, type ServerKind } from '../kind.ts'

/** Debian keeps the server's programs off PATH, in a folder per version. */
function findInitdb(): string | undefined {
  const versions = globSync('/usr/lib/postgresql/*/bin/initdb')
  return versions.toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }))[0] ?? findProgram('initdb')
}

const program = (name: string): string => join(dirname(realpathSync(findInitdb()!)), name)

export const postgres: ServerKind = {
  scheme: 'postgres',
  database: 'postgres',
  unprivileged: true,
  stopSignal: 'SIGINT',
  // SIGKILL would leave the backends behind, holding the shared memory.
  crashSignal: 'SIGQUIT',
  probe: ['--command=select 1'],
  install: () => ensurePackages(['postgresql'], () => findInitdb() !== undefined),
  files: () => ({ password: PASSWORD }),
  initialize: ({ folder }) => ({
    file: program('initdb'),
    args: [
      `--pgdata=${folder}/data`,
      `--username=${USER}`,
      `--pwfile=${folder}/password`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C.UTF-8',
      '--no-sync',
    ],
  }),
  serve: ({ folder, port, tls }) => ({
    file: program('postgres'),
    args: [
      `-D${folder}/data`,
      `--listen_addresses=${HOST}`,
      `--port=${port}`,
      '--unix_socket_directories=',
      '--max_connections=300',
      '--shared_buffers=1GB',
      '--max_wal_size=4GB',
      // Segments in the data folder go with it; those of a killed server in /dev/shm would stay.
      '--dynamic_shared_memory_type=mmap',
      ...(tls ? ['--ssl=on', `--ssl_cert_file=${folder}/server.crt`, `--ssl_key_file=${folder}/server.key`] : []),
    ],
  }),
  client: ({ port }, database) => ({
    file: program('psql'),
    args: ['--no-psqlrc', '--quiet', '--set=ON_ERROR_STOP=1', `--host=${HOST}`, `--port=${port}`, `--username=${USER}`],
    env: {
      PGDATABASE: database,
      PGPASSWORD: PASSWORD,
      PGCLIENTENCODING: 'UTF8',
      PGTZ: 'UTC',
      PGSSLMODE: 'prefer',
      PGOPTIONS: '-c client_min_messages=warning',
    },
  }),
}
