import { PenstockError, say, type ProblemCode } from '@penstock/core'
import * as z from 'zod'
import { codeOfStatus, refused, strangeReply } from '../http/errors.ts'
import type { Reply } from '../http/exchange.ts'
import { noSuchFile, storeFull, wrongKind } from './errors.ts'

const remoteException = z.object({
  RemoteException: z.object({ exception: z.string(), message: z.string().nullish() }),
})

/** An exception of Hadoop's, which a caller may expect by name. */
export class HadoopError extends PenstockError {
  readonly exception: string

  constructor(exception: string, { problem }: PenstockError) {
    super(problem.code, problem.message, problem.remedy)
    this.exception = exception
  }
}

export function isException(error: unknown, ...names: readonly string[]): boolean {
  return error instanceof HadoopError && names.includes(error.exception.replace(/Exception$/, ''))
}

export async function jsonOf<T>(reply: Reply, shape: z.ZodType<T>): Promise<T | undefined> {
  const text = await reply.text()
  try {
    return shape.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

/** Hadoop answers 403 to nearly everything, so the exception's name decides. */
export async function webHdfsError(reply: Reply, url: string): Promise<PenstockError> {
  const remote = (await jsonOf(reply, remoteException))?.RemoteException
  if (remote) {
    const message = remote.message ?? ''
    const exception = trueException(remote.exception, message)
    return new HadoopError(exception, explain(exception, message, url))
  }
  const code = codeOfStatus(reply.status)
  if (code === 'login') {
    const remedy = say(
      'Give an HDFS user. A cluster that requires Kerberos is not supported.',
      '请填写 HDFS 用户。暂不支持要求 Kerberos 的集群。',
    )
    return refused(code, url, 'HTTP 401', remedy)
  }
  if (code === 'transient' || code === 'denied') return refused(code, url, `HTTP ${reply.status}`)
  return notWebHdfs(reply)
}

export function notWebHdfs({ url, status }: Reply): PenstockError {
  const remedy = say(
    'Give the NameNode’s HTTP port (9870, or 50070 in Hadoop 2), not the one in hdfs:// locations.',
    '请填写 NameNode 的 HTTP 端口（9870，Hadoop 2 为 50070），而不是 hdfs:// 位置中的端口。',
  )
  return new PenstockError('server', strangeReply(url, 'WebHDFS', status).problem.message, remedy)
}

/** Some come wrapped in a vaguer one. */
function trueException(exception: string, message: string): string {
  if (exception === 'SecurityException' && message.includes('StandbyException')) return 'StandbyException'
  if (exception === 'AccessControlException' && message.includes('is not a directory')) {
    return 'ParentNotDirectoryException'
  }
  if (message.startsWith('Invalid path name')) return 'InvalidPathException'
  if (exception !== 'IOException') return exception
  if (message.includes('out of the range')) return 'EOFException'
  return /still not started|in startup mode|Failed to find datanode/.test(message) ? 'RetriableException' : exception
}

const CODES: readonly (readonly [RegExp, ProblemCode])[] = [
  [/^(Standby|Retriable|SafeMode|ObserverRetryOnActive|RecoveryInProgress|AlreadyBeingCreated)/, 'transient'],
  [/^(Connect|Socket|NoRouteToHost)/, 'transient'],
  [/^(AccessControl|Authorization)/, 'denied'],
  [/^Security/, 'login'],
  [/^(IllegalArgument|InvalidPath|PathComponentTooLong)/, 'invalid'],
]

function explain(exception: string, message: string, url: string): PenstockError {
  if (exception === 'FileNotFoundException') return noSuchFile(url)
  if (exception.includes('QuotaExceeded')) return storeFull(url)
  if (/^(ParentNotDirectory|FileAlreadyExists)/.test(exception)) return wrongKind(url)
  return refused(CODES.find(([names]) => names.test(exception))?.[1] ?? 'server', url, message || exception)
}

export function dataNodeUnreachable({ problem }: PenstockError, url: string): PenstockError {
  return new PenstockError(
    'unreachable',
    say(
      `The DataNode for ${url} cannot be reached. ${problem.message.en}`,
      `无法连接 ${url} 所在的 DataNode。${problem.message.zh}`,
    ),
    say(
      'Penstock must reach each DataNode by the name that the NameNode gives. Add the names to DNS or the hosts file, or connect through HttpFS.',
      'Penstock 必须能通过 NameNode 给出的主机名访问每个 DataNode。请将这些主机名加入 DNS 或 hosts 文件，或改用 HttpFS。',
    ),
  )
}
