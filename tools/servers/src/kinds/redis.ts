import { ensurePrograms } from '../install/debian.ts'
import { HOST, PASSWORD, USER, type ServerKind } from '../kind.ts'

export const redis: ServerKind = {
  scheme: 'redis',
  database: '0',
  stopSignal: 'SIGTERM',
  crashSignal: 'SIGKILL',
  install: () => ensurePrograms(['redis-server'], ['redis-server', 'redis-cli']),
  files: ({ port }) => ({
    'redis.conf': [
      `bind ${HOST}`,
      `port ${port}`,
      'set-proc-title no',
      'user default off',
      `user ${USER} on >${PASSWORD} ~* &* +@all`,
    ].join('\n'),
  }),
  serve: ({ folder }) => ({ file: 'redis-server', args: [`${folder}/redis.conf`] }),
  client: ({ port }, database) => ({
    file: 'redis-cli',
    args: ['-e', '-h', HOST, '-p', String(port), '--user', USER, '-n', database],
    env: { REDISCLI_AUTH: PASSWORD },
  }),
  probe: ['ping'],
}
