import { ensurePrograms, findProgram } from '../install/debian.ts'
import type { ServerKind } from '../kind.ts'
import { clientCommand, dataArguments, mysqlFamily, serverArguments } from './mysql-family.ts'

export const mariadb: ServerKind = {
  ...mysqlFamily,
  // The core packages bring the programs without a system service.
  install: () =>
    ensurePrograms(['mariadb-server-core', 'mariadb-client-core'], ['mariadbd', 'mariadb-install-db', 'mariadb']),
  initialize: (place) => ({
    file: 'mariadb-install-db',
    args: [...dataArguments(place), '--skip-test-db', '--skip-name-resolve'],
  }),
  serve: (place) => ({ file: findProgram('mariadbd')!, args: serverArguments(place) }),
  client: (place, database) => clientCommand('mariadb', place, database),
}
