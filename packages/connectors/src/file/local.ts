import { parseOrThrow, type OpenEndpoint } from '@penstock/core'
import { absolutePath, confine } from '../storage/confine.ts'
import { LocalStorage } from '../storage/local.ts'
import { fileEndpoint } from './endpoint.ts'
import { fileManifest } from './manifest.ts'

const EVERYWHERE = { roots: ['/'], denied: [] }

export const openEndpoint: OpenEndpoint = (options, namespace, context) => {
  const { fileAccess } = context
  const store = {
    path: absolutePath(parseOrThrow(fileManifest.options, options).path, fileAccess),
    open: (signal: AbortSignal) => new LocalStorage({ signal, fileAccess }),
    realPath: (path: string) => confine(path, fileAccess ?? EVERYWHERE),
    mayLeave: !fileAccess,
    probe: { server: fileManifest.title, user: '', encrypted: false, verified: false },
  }
  return fileEndpoint(fileManifest.id, store, namespace, context)
}
