import { PenstockError, say, type Localized, type ProblemCode } from '@penstock/core'
import { serverName } from './network.ts'
import type { ServerOptions } from './options.ts'

/** The kinds that each dialect sorts its server's error codes into. */
export type ServerFault =
  | 'login'
  | 'no-database'
  | 'no-table'
  | 'denied'
  | 'sql'
  | 'duplicate'
  | 'value'
  | 'transient'
  | 'full'
  | 'other'

const FAULTS: Readonly<Record<ServerFault, readonly [ProblemCode, Localized]>> = {
  login: [
    'login',
    say(
      'Check the user name and password, and that this user may connect from here.',
      '请检查用户名和密码，并确认该用户可以从此主机连接。',
    ),
  ],
  'no-database': ['not-found', say('Check the database’s name, or create it.', '请检查库名称，或先创建该库。')],
  'no-table': ['not-found', say('Check the table’s name and letter case.', '请检查表名及其大小写。')],
  denied: [
    'denied',
    say('Grant that right to the user, or connect as another.', '请为该用户授予相应权限，或换一个用户。'),
  ],
  sql: ['query', say('Check the query, the row filter and the column names.', '请检查查询语句、过滤条件和字段名。')],
  duplicate: [
    'rejected',
    say(
      'If the target already has these rows, use the overwrite or upsert mode; otherwise remove the duplicates.',
      '如果目标表已有这些数据，请改用覆盖或更新插入模式；否则请先去除重复数据。',
    ),
  ],
  value: [
    'rejected',
    say(
      'Change the target column or the value, or raise the error limit.',
      '请修改目标字段或该值，或提高错误行数上限。',
    ),
  ],
  transient: ['transient', say('Run again when the server is ready.', '请在服务器恢复后重新运行。')],
  full: ['server', say('Free disk space on the server.', '请释放服务器上的磁盘空间。')],
  other: ['server', say('The server’s log may say more.', '服务器日志中可能有更多信息。')],
}

export function serverError(
  options: Pick<ServerOptions, 'host' | 'port'>,
  fault: ServerFault,
  detail: string,
): PenstockError {
  const [code, remedy] = FAULTS[fault]
  const server = serverName(options)
  const message =
    fault === 'login'
      ? say(`${server} refused the login: ${detail}.`, `${server} 拒绝登录：${detail}。`)
      : say(`${server} answered: ${detail}.`, `${server} 返回错误：${detail}。`)
  return new PenstockError(code, message, remedy)
}

export function changedWhileReading(column: string): PenstockError {
  return new PenstockError(
    'query',
    say(`Column "${column}" changed its type during the run.`, `字段“${column}”的类型在运行期间发生了变化。`),
    say('Run the job again.', '请重新运行作业。'),
  )
}
