import { PenstockError, say } from '@penstock/core'
import { codeOfStatus, refused, strangeReply } from '../http/errors.ts'
import type { Reply } from '../http/exchange.ts'
import { noSuchFile, storeFull, wrongKind } from './errors.ts'
import { errorReply } from './s3-xml.ts'

export interface S3Failure {
  readonly Code: string
  readonly Message?: string | undefined
  readonly Region?: string | undefined
}

const PASSING =
  /^(InternalError|SlowDown|ServiceUnavailable|RequestTimeout|OperationAborted|ConditionalRequestConflict)$/
const BAD_LOGIN = /^(InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken)$/
const WRONG_REGION =
  /^(PermanentRedirect|TemporaryRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraintException)$/

/** The failure that a reply tells of, if any. A copy or the end of an upload can fail after its 200 has been sent. */
export function failureOf(reply: Reply, document: unknown, url: string): PenstockError | undefined {
  const failure = errorReply.safeParse(document).data?.Error
  if (failure) {
    const Region = failure.Region ?? reply.headers['x-amz-bucket-region']?.toString()
    return s3Error({ ...failure, Region }, reply.status, url)
  }
  if (reply.status < 300) return undefined
  const code = codeOfStatus(reply.status)
  if (code === 'server' || code === 'not-found') return strangeReply(reply.url, 'S3', reply.status)
  return refused(code, url, `HTTP ${reply.status}`)
}

export function s3Error({ Code, Message, Region }: S3Failure, status: number, url: string): PenstockError {
  const reason = Message ? `${Code}: ${Message}` : Code
  if (Code === 'NoSuchKey') return noSuchFile(url)
  if (Code === 'NoSuchBucket') {
    return new PenstockError(
      'not-found',
      say(`The bucket of ${url} does not exist.`, `${url} 的存储桶不存在。`),
      say('Check its name, or create it first.', '请检查名称，或先创建该存储桶。'),
    )
  }
  if (status === 507 || /Quota|StorageFull/.test(Code)) return storeFull(url)
  if (Code.startsWith('ExistingObjectIs')) return wrongKind(url)
  if (Code === 'NoSuchUpload' || PASSING.test(Code)) return refused('transient', url, reason)
  if (Code === 'AccessDenied') return refused('denied', url, reason)
  if (BAD_LOGIN.test(Code)) {
    return refused(
      'login',
      url,
      Code,
      say('Check the access key and the secret key.', '请检查访问密钥 ID 和访问密钥。'),
    )
  }
  if (Code === 'RequestTimeTooSkewed') {
    return refused('login', url, reason, say('Set this machine’s clock right.', '请校准本机时钟。'))
  }
  if (Region && WRONG_REGION.test(Code)) {
    const region = Region.slice(0, 64)
    return refused('invalid', url, Code, say(`Set the region to ${region}.`, `请将区域设为 ${region}。`))
  }
  return refused(codeOfStatus(status), url, reason)
}
