import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { manifestOf, manifests } from '@penstock/connectors/manifests'
import { optionFields, parseOrThrow, type Connection, type ConnectionOptions, type Parameters } from '@penstock/core'
import { isTableSetting } from './table-settings.ts'
import { usageError } from './usage-error.ts'
import { fillVariables, type Variables } from './variables.ts'

/** A variable in the login, or in an HTTP URL's query or settings, is taken literally, whatever characters it holds. */
function fillUrl(url: string, variables: Variables): string {
  const [, start = url, rest = ''] = /^([^?#]*)(.*)$/s.exec(url) ?? []
  const isHttp = /^https?:/i.test(fillVariables(start, variables))
  const [head, tail] = isHttp ? [start, rest] : [url, '']
  const login = (isHttp ? /^[a-z]+:\/\/[^/]*@/i : /^[a-z\d:]+\/\/.*@/i).exec(head)?.[0] ?? ''
  const literally = (text: string): string => fillVariables(text, variables, encodeURIComponent)
  return literally(login) + fillVariables(head.slice(login.length), variables) + literally(tail)
}

/** On the command line, a certificate or key is given as the path of its file, and headers may be. */
function readFiles(connector: string, options: ConnectionOptions): ConnectionOptions {
  const texts = optionFields(manifestOf(connector)).flatMap(({ name, multiline }) => {
    const path = options[name]
    if (!multiline || typeof path !== 'string' || /\n|: /.test(path)) return []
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

/** An unescaped # / or ? ends the login early, and the rest of the password is then read as something else. */
function hasSpiltPassword({ hash, pathname, username, search, searchParams }: URL): boolean {
  return hash !== '' || pathname.includes('@') || (!username && !searchParams.has('user') && search.includes('@'))
}

export const STDOUT = '-'

export interface UrlContext {
  /** Names the URL in errors, which never quote it, since it may hold a password. */
  readonly what: string
  readonly variables: Variables
  /** Where a relative path starts. */
  readonly folder: string
  /** Fills the time expressions of a path. */
  readonly parameters: Parameters
}

export interface UrlParts {
  readonly connection: Connection
  /** The query parameters that say how tables are read or written, such as `format`. */
  readonly tableSettings: Readonly<Record<string, string>>
}

/** In a path, `?` is a wildcard unless settings follow it. */
function pathAsUrl(text: string, folder: string): URL | undefined {
  if (/^[a-z][a-z\d+.-]+:|:[^/]*@/i.test(text)) return undefined
  const [, path = text, settings = ''] = /^(.*?)\?([A-Za-z][^=?/]*=.*)$/s.exec(text) ?? []
  const absolute = resolve(folder, path.replace(/^~(?=\/|$)/, homedir()))
  if (!settings && !/[/\\.*]/.test(path) && !existsSync(absolute)) return undefined
  const url = pathToFileURL(absolute)
  // Typed by hand and not escaped, so + is no space.
  url.search = settings.replace(/[+\t\r\n]/g, encodeURIComponent)
  return url
}

/** Fills the time expressions and built-in parameters of a connection's path. */
export function withFilledPath(options: ConnectionOptions, parameters: Parameters): ConnectionOptions {
  const { path } = options
  if (typeof path !== 'string') return options
  return { ...options, path: path.replace(/\$?\$(?:\[[^\]]*]|\{system\.[\w.]+})/g, (part) => parameters.fill(part)) }
}

export function parseUrl(text: string, { what, variables, folder, parameters }: UrlContext): UrlParts {
  if (text === STDOUT) return { connection: { connector: 'console', options: {} }, tableSettings: {} }
  const filled = fillUrl(text, variables).replace(/^jdbc:/i, '')
  const url = pathAsUrl(filled, folder) ?? URL.parse(filled)
  const manifest =
    manifests.find(({ recognizes }) => url && recognizes?.(url)) ??
    manifests.find(({ urlSchemes }) => urlSchemes.includes(url?.protocol.slice(0, -1) ?? ''))
  const inFragment = manifest?.settingsInFragment === true
  const isFiles = manifest?.levels.includes('folder')
  const isSpilt = (own: URL): boolean =>
    inFragment ? /^#[^=]*@/.test(own.hash) : isFiles ? own.hash !== '' : hasSpiltPassword(own)
  if (!url || !manifest || isSpilt(url)) {
    const schemes = manifests.map(({ urlSchemes }) => urlSchemes[0]).join(', ')
    throw usageError(
      `${what} is not a connection URL. Write it as SCHEME://user:password@host:port/database (${schemes}), ` +
        'or as the path of a file, or as DIR?format=csv. ' +
        'In a password, write # / ? as %23 %2F %3F, or give it as ${AN_ENVIRONMENT_VARIABLE}.',
    )
  }
  const settings = inFragment ? new URLSearchParams(url.hash.slice(1).replaceAll('+', '%2B')) : url.searchParams
  const tableSettings = Object.fromEntries([...settings].filter(([key]) => isTableSetting(manifest, key)))
  for (const key of Object.keys(tableSettings)) settings.delete(key)
  if (inFragment) url.hash = settings.toString()
  const options = withFilledPath(manifest.fromUrl(url), parameters)
  return { connection: checkedConnection(manifest.id, options), tableSettings }
}
