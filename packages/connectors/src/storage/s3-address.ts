import { PenstockError, say } from '@penstock/core'
import { escapePath, serverUrl } from '../http/addresses.ts'
import type { S3Options } from './options.ts'

/** These clouds want the bucket in the host's name. Other servers, which seldom have such names, want it in the path. */
const BUCKET_IN_HOST = /\.(amazonaws\.com(\.cn)?|aliyuncs\.com|myqcloud\.com|myhuaweicloud\.com|volces\.com)$/
/** With a dot in it, the name would not match the certificate. */
const HOST_LABEL = /^[a-z\d][a-z\d-]{1,61}[a-z\d]$/

export function splitPath(path: string): { bucket: string; key: string } {
  const [bucket = '', ...names] = path.replace(/^\//, '').split('/')
  return { bucket, key: names.join('/') }
}

export function s3Endpoint({ endpoint, region }: S3Options): URL {
  if (!/^[\w-]+$/.test(region)) {
    throw new PenstockError(
      'invalid',
      say(`"${region}" is not the name of a region.`, `“${region}”不是有效的区域名称。`),
      say('Give one such as us-east-1.', '请填写类似 us-east-1 的名称。'),
    )
  }
  return serverUrl(endpoint ?? `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`, 'https:')
}

/** The server to ask about an object, and the escaped path to ask it for. */
export function objectAddress(endpoint: URL, bucket: string, key: string): { url: URL; path: string } {
  if (BUCKET_IN_HOST.test(endpoint.hostname) && HOST_LABEL.test(bucket)) {
    // Consoles show an endpoint that has the bucket in it already.
    const hasBucket = endpoint.host.startsWith(`${bucket}.`) && /^[^.]+\.(s3|oss|cos|obs|tos)[.-]/.test(endpoint.host)
    const host = hasBucket ? endpoint.host : `${bucket}.${endpoint.host}`
    return { url: new URL(`${endpoint.protocol}//${host}`), path: `/${escapePath(key)}` }
  }
  const base = endpoint.pathname.replace(/\/$/, '')
  return { url: endpoint, path: `${base}/${escapePath(key ? `${bucket}/${key}` : bucket)}` }
}
