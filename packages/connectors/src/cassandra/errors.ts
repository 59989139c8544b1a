// The driver's failures, sorted by whether trying again can help.
import { errors, types } from 'cassandra-driver'
import { PenstockError, say, type Localized, type ProblemCode } from '@penstock/core'
import { connectionLost, driverCode, driverMessage, noTlsError, unreachable } from '../sql/network.ts'
import type { CassandraOptions } from './manifest.ts'
import { nodesOf, usesTls, type Node } from './nodes.ts'

const CODES = types.responseErrorCodes

const BUSY = new Set<number>([
  CODES.overloaded,
  CODES.isBootstrapping,
  CODES.truncateError,
  CODES.writeTimeout,
  CODES.readTimeout,
])

/** The driver wraps the failure of each node that it tried. */
function causesOf(error: unknown): [endpoint: string, cause: unknown][] {
  return error instanceof errors.NoHostAvailableError ? Object.entries(error.innerErrors ?? {}) : [['', error]]
}

/** The request may or may not have been applied, and the same one may work in a moment. */
export function mayPass(error: unknown): boolean {
  if (error instanceof errors.ResponseError) return BUSY.has(error.code)
  return error instanceof errors.OperationTimedOutError || (error instanceof Error && 'isSocketError' in error)
}

function serverError({ code, message }: errors.ResponseError, refusal: ProblemCode): PenstockError {
  const detail = driverMessage(message)
  const failure = (sort: ProblemCode, remedy?: Localized): PenstockError =>
    new PenstockError(sort, say(`Cassandra said: ${detail}.`, `Cassandra 返回：${detail}。`), remedy)
  if (code === Number(CODES.unavailableException)) {
    return failure(
      'server',
      say(
        'Start the nodes that are down, or choose a consistencyLevel that the keyspace’s replication can meet.',
        '请启动停止的节点，或选择键空间的副本数能够满足的一致性级别（consistencyLevel）。',
      ),
    )
  }
  if (BUSY.has(code)) return failure('transient', say('Check the nodes’ health and load.', '请检查节点状态和负载。'))
  if (code === Number(CODES.unauthorized))
    return failure('denied', say('Grant that right, or use another user.', '请授予该权限，或改用其他用户。'))
  const isRefusal = [CODES.syntaxError, CODES.invalid, CODES.configError, CODES.alreadyExists].includes(code)
  if (isRefusal) return failure(refusal)
  return failure('server', say('The server’s log has the cause.', '原因请查看服务器日志。'))
}

function loginError({ user }: CassandraOptions): PenstockError {
  return new PenstockError(
    'login',
    user === undefined
      ? say('Cassandra requires a login.', 'Cassandra 要求登录。')
      : say(`Cassandra refused the login of "${user}".`, `Cassandra 拒绝了用户“${user}”的登录。`),
    say('Check the user and the password.', '请检查用户名和密码。'),
  )
}

export function connectError(
  error: unknown,
  options: CassandraOptions,
  nodeAt: (endpoint: string) => Node,
): PenstockError {
  if (error instanceof PenstockError) return error
  const causes = causesOf(error)
  if (causes.some(([, cause]) => cause instanceof errors.AuthenticationError)) return loginError(options)
  // A node that answered says more than one that is down.
  const [endpoint = '', cause = error] =
    causes.find(([, each]) => driverCode(each) !== 'ECONNREFUSED') ?? causes[0] ?? []
  if (driverCode(cause) === 'ERR_SSL_WRONG_VERSION_NUMBER') return noTlsError(nodeAt(endpoint))
  const failure = unreachable(nodeAt(endpoint), 'Cassandra', cause)
  // The driver takes a hang-up before the first reply for a timeout.
  const hungUp = driverCode(cause) === 'ECONNRESET' || mayPass(cause)
  if (!hungUp) return failure
  const remedy = usesTls(options)
    ? say('Check the port, and that the server offers TLS.', '请检查端口，并确认服务器已启用 TLS。')
    : say('Check the port, and whether the server requires TLS.', '请检查端口，并确认服务器是否要求 TLS。')
  return PenstockError.from({ ...failure.problem, remedy })
}

/** `refusal` is the code for a request that the server finds invalid. */
export function requestError(error: unknown, options: CassandraOptions, refusal: ProblemCode): unknown {
  const causes = causesOf(error).map(([, cause]) => cause)
  const answer = causes.find((cause) => cause instanceof errors.ResponseError)
  if (answer) return serverError(answer, refusal)
  if (!(error instanceof errors.DriverError)) return error
  return connectionLost(nodesOf(options)[0]!, driverMessage(causes[0] ?? 'no node is up'))
}
