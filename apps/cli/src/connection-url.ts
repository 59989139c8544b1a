import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { manifestOf, manifests } from '@penstock/connectors/manifests'
import {
  namesAFile,
  optionFields,
  parseOrThrow,
  readConnectionUrl,
  type Connection,
  type ConnectionOptions,
  type UrlContext,
  type UrlParts,
} from '@penstock/core'
import { usageError } from './usage-error.ts'

/** On the command line, a certificate or key is given as the path of its file, and headers may be. */
function readFiles(connector: string, options: ConnectionOptions): ConnectionOptions {
  const texts = optionFields(manifestOf(connector)).flatMap((field) => {
    const { name } = field
    const path = options[name]
    if (!namesAFile(field, path)) return []
    try {
      return [[name, readFileSync(path, 'utf8')] as const]
    } catch {
      throw usageError(`The file given for ${name} cannot be read. Check its path.`)
    }
  })
  return { ...options, ...Object.fromEntries(texts) }
}

export function checkedConnection(connector: string, options: ConnectionOptions): Connection {
  return { connector, options: parseOrThrow(manifestOf(connector).options, readFiles(connector, options)) }
}

export const STDOUT = '-'

export interface LocalUrlContext extends Omit<UrlContext, 'manifests' | 'fileUrl'> {
  /** Where a relative path starts. */
  readonly folder: string
}

export function localContext({ folder, ...context }: LocalUrlContext): UrlContext {
  const fileUrl = (path: string, hasSettings: boolean): URL | undefined => {
    const absolute = resolve(folder, path.replace(/^~(?=\/|$)/, homedir()))
    return hasSettings || /[/\\.*]/.test(path) || existsSync(absolute) ? pathToFileURL(absolute) : undefined
  }
  return { ...context, manifests, fileUrl }
}

export function parseUrl(text: string, context: LocalUrlContext): UrlParts {
  if (text === STDOUT) return { connection: { connector: 'console', options: {} }, tableSettings: {} }
  const { connection, tableSettings } = readConnectionUrl(text, localContext(context))
  return { connection: checkedConnection(connection.connector, connection.options), tableSettings }
}
