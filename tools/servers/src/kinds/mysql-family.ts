import { userInfo } from 'node:os'
import { HOST, PASSWORD, USER, type Command, type Place } from '../kind.ts'

/** What MariaDB and MySQL have in common. */
export const mysqlFamily = {
  scheme: 'mysql',
  database: 'penstock',
  stopSignal: 'SIGTERM',
  crashSignal: 'SIGKILL',
  probe: ['--execute=select 1'],
  files: (): Record<string, string> => ({
    'init.sql': [
      `create user if not exists ${USER} identified by '${PASSWORD}';`,
      `grant all on *.* to ${USER} with grant option;`,
      'create database if not exists penstock;',
    ].join('\n'),
  }),
} as const

export function dataArguments({ folder }: Place): string[] {
  // Two servers that share a temporary folder delete each other's files as they start.
  return ['--no-defaults', `--user=${userInfo().username}`, `--datadir=${folder}/data`, `--tmpdir=${folder}`]
}

export function serverArguments(place: Place): string[] {
  const { folder, port, tls } = place
  return [
    ...dataArguments(place),
    `--init-file=${folder}/init.sql`,
    // Relative to the data folder, since a full path may pass the limit of 107 bytes.
    '--socket=server.sock',
    `--bind-address=${HOST}`,
    `--port=${port}`,
    '--skip-name-resolve',
    '--character-set-server=utf8mb4',
    '--innodb-buffer-pool-size=1G',
    '--max-allowed-packet=256M',
    '--max-connections=500',
    ...(tls ? [`--ssl-ca=${folder}/ca.crt`, `--ssl-cert=${folder}/server.crt`, `--ssl-key=${folder}/server.key`] : []),
  ]
}

export function clientCommand(file: string, { port }: Place, database: string): Command {
  return {
    file,
    args: [
      '--no-defaults',
      '--protocol=tcp',
      `--host=${HOST}`,
      `--port=${port}`,
      `--user=${USER}`,
      `--database=${database}`,
      '--default-character-set=utf8mb4',
      "--init-command=set time_zone = '+00:00'",
      '--max-allowed-packet=256M',
      '--local-infile=1',
      '--binary-mode',
      '--batch',
    ],
    env: { MYSQL_PWD: PASSWORD },
  }
}
