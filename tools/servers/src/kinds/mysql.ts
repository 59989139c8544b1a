import { join } from 'node:path'
import { ensureCondaPackages } from '../install/conda.ts'
import { installFolder } from '../install/once.ts'
import { UnsupportedMachine, type ServerKind } from '../kind.ts'
import { clientCommand, dataArguments, mysqlFamily, serverArguments } from './mysql-family.ts'

const VERSION = '8.4.2'
const INSTALL = `mysql-${VERSION}`
const program = (name: string): string => join(installFolder(INSTALL), 'bin', name)

/** Settings that a client can see keep MySQL's defaults, so `local_infile` is off. */
export const mysql: ServerKind = {
  ...mysqlFamily,
  async install() {
    if (process.arch !== 'x64') throw new UnsupportedMachine(`MySQL ${VERSION} is packaged for x86-64 only.`)
    await ensureCondaPackages(INSTALL, [`mysql-server=${VERSION}`, `mysql-client=${VERSION}`])
  },
  initialize: (place) => ({ file: program('mysqld'), args: [...dataArguments(place), '--initialize-insecure'] }),
  serve: (place) => ({
    file: program('mysqld'),
    // This build defaults to utf8mb3; Oracle's, to this collation.
    args: [...serverArguments(place), '--collation-server=utf8mb4_0900_ai_ci', '--mysqlx=OFF'],
  }),
  client: (place, database) => clientCommand(program('mysql'), place, database),
}
