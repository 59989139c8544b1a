import { posix } from 'node:path'
import { parseOrThrow, type OpenEndpoint } from '@penstock/core'
import { S3Storage } from '../storage/s3.ts'
import { fileEndpoint } from './endpoint.ts'
import { s3Manifest } from './manifest.ts'

export const openEndpoint: OpenEndpoint = (given, namespace, context) => {
  const { path, ...options } = parseOrThrow(s3Manifest.options, given)
  const encrypted = !/^http:/i.test(options.endpoint ?? '')
  const store = {
    path: posix.resolve('/', path.replace(/^s3a?:\/\//i, '')),
    open: (signal: AbortSignal) => new S3Storage(options, { signal }),
    probe: { server: 'S3', user: options.accessKey ?? '', encrypted, verified: encrypted },
  }
  return fileEndpoint(s3Manifest.id, store, namespace, context)
}
