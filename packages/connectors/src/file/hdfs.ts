import { posix } from 'node:path'
import { parseOrThrow, type OpenEndpoint } from '@penstock/core'
import { WebHdfsStorage } from '../storage/webhdfs.ts'
import { fileEndpoint } from './endpoint.ts'
import { hdfsManifest } from './manifest.ts'

export const openEndpoint: OpenEndpoint = (given, namespace, context) => {
  const { path, ...options } = parseOrThrow(hdfsManifest.options, given)
  const encrypted = options.nameNodes.split(',').every((address) => /^\s*https:/i.test(address))
  const store = {
    path: posix.resolve('/', path),
    open: (signal: AbortSignal) => new WebHdfsStorage(options, { signal }),
    probe: { server: 'WebHDFS', user: options.hdfsUser ?? '', encrypted, verified: encrypted },
  }
  return fileEndpoint(hdfsManifest.id, store, namespace, context)
}
