import { PenstockError, say } from '@penstock/core'
import { connectionLost, driverMessage, unreachable } from '../sql/network.ts'
import type { ServerOptions } from '../sql/options.ts'
import { serverError, type ServerFault } from '../sql/server-errors.ts'

export const DUPLICATE_KEY_NAME = 1061
export const NO_SUCH_THREAD = 1094
export const ROW_TOO_LARGE = 1118
/** MariaDB's two refusals of LOAD DATA LOCAL, and MySQL's. */
export const LOCAL_INFILE_REFUSED = [1148, 4166, 3948]

const NUMBERS: Readonly<Partial<Record<ServerFault, readonly number[]>>> = {
  login: [1045, 1129, 1130, 1251, 1698, 1820, 1862, 3118, 3159, 4151],
  'no-database': [1046, 1049],
  'no-table': [1051, 1146],
  denied: [1044, 1095, 1142, 1143, 1227, 1290, 1370],
  duplicate: [1062, 1586],
  value: [1048, 1118, 1262, 1263, 1264, 1265, 1292, 1300, 1364, 1366, 1406, 1416, 1452, 1526, 3037, 3140, 3819, 4025],
  transient: [1040, 1053, 1158, 1159, 1160, 1161, 1203, 1205, 1213, 1226, 1317, 1412, 1927, 4031],
  full: [1021, 1114],
  sql: [1052, 1054, 1055, 1060, 1064, 1111, 1140, 1222, 1241, 1242, 1248, 1267, 1305, 1582, 1690, 1792],
}

export function errorNumber(error: unknown): number | undefined {
  return error instanceof Error && 'sqlMessage' in error && 'errno' in error ? Number(error.errno) : undefined
}

export function faultOf(number: number): ServerFault {
  const [fault = 'other'] = Object.entries(NUMBERS).find(([, numbers]) => numbers.includes(number)) ?? []
  return fault as ServerFault
}

export function connectError(options: ServerOptions, error: unknown): PenstockError {
  if (error instanceof PenstockError) return error
  const number = errorNumber(error)
  if (number !== undefined) return serverError(options, faultOf(number), driverMessage(error))
  if (!driverMessage(error).includes('allowPublicKeyRetrieval')) return unreachable(options, 'MySQL', error)
  return new PenstockError(
    'login',
    say(
      'This MySQL server checks a password only over TLS, which is off.',
      '此 MySQL 服务器只通过 TLS 校验密码，而 TLS 已关闭。',
    ),
    say('Let the connection use TLS.', '请允许此连接使用 TLS。'),
  )
}

/** While `reading`, a bad value is a fault of the user's query, not a rejected row. */
export function statementError(options: ServerOptions, error: unknown, connected: boolean, reading: boolean): unknown {
  const number = errorNumber(error)
  if (number === undefined) {
    return connected || error instanceof PenstockError ? error : connectionLost(options, driverMessage(error))
  }
  const fault = faultOf(number)
  return serverError(options, reading && fault === 'value' ? 'sql' : fault, driverMessage(error))
}

export function noDatabaseChosen(): PenstockError {
  return new PenstockError(
    'invalid',
    say('No MySQL database is chosen.', '尚未选择 MySQL 库名称。'),
    say('Choose one in the job, or end the URL with /its-name.', '请在作业中选择，或在 URL 末尾加上 /库名称。'),
  )
}
