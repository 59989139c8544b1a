// A connection as people write one: a URL, a path, or a connector with its options.
import { PenstockError } from '../errors.ts'
import type { Parameters } from '../job/parameters.ts'
import { fillVariables, type Variables } from '../job/variables.ts'
import { say } from '../localized.ts'
import type { Connection, ConnectionOptions, Manifest } from './manifest.ts'
import type { OptionField } from './options.ts'
import { isTableSetting } from './url-settings.ts'

export interface UrlContext {
  /** Names the URL in errors, which never quote it, since it may hold a password. */
  readonly what: string
  readonly variables: Variables
  /** Fills the time expressions of a path. */
  readonly parameters: Pick<Parameters, 'fill'>
  readonly manifests: readonly Manifest[]
  /** Undefined where the path is more likely a mistyped URL. `hasSettings` is set where a query follows it. */
  readonly fileUrl: (path: string, hasSettings: boolean) => URL | undefined
}

export interface UrlParts {
  readonly connection: Connection
  /** The query parameters that say how tables are read or written, such as `format`. */
  readonly tableSettings: Readonly<Record<string, string>>
}

/** A variable in the login, or in an HTTP URL's query or settings, is taken literally, whatever characters it holds. */
function fillUrl(url: string, variables: Variables): string {
  const [, start = url, rest = ''] = /^([^?#]*)(.*)$/s.exec(url) ?? []
  const isHttp = /^https?:/i.test(fillVariables(start, variables))
  const [head, tail] = isHttp ? [start, rest] : [url, '']
  const login = (isHttp ? /^[a-z]+:\/\/[^/]*@/i : /^[a-z\d:]+\/\/.*@/i).exec(head)?.[0] ?? ''
  const literally = (text: string): string => fillVariables(text, variables, encodeURIComponent)
  return literally(login) + fillVariables(head.slice(login.length), variables) + literally(tail)
}

/** An unescaped # / or ? ends the login early, and the rest of the password is then read as something else. */
function hasSpiltPassword({ hash, pathname, username, search, searchParams }: URL): boolean {
  return hash !== '' || pathname.includes('@') || (!username && !searchParams.has('user') && search.includes('@'))
}

/** In a path, `?` is a wildcard unless settings follow it. */
function pathAsUrl(text: string, fileUrl: UrlContext['fileUrl']): URL | undefined {
  if (/^[a-z][a-z\d+.-]+:|:[^/]*@/i.test(text)) return undefined
  const [, path = text, settings = ''] = /^(.*?)\?([A-Za-z][^=?/]*=.*)$/s.exec(text) ?? []
  const url = fileUrl(path, settings !== '')
  // Typed by hand and not escaped, so + is no space.
  if (url) url.search = settings.replace(/[+\t\r\n]/g, encodeURIComponent)
  return url
}

/** Fills the time expressions and built-in parameters of a connection's path. */
export function withFilledPath(options: ConnectionOptions, parameters: UrlContext['parameters']): ConnectionOptions {
  const { path } = options
  if (typeof path !== 'string') return options
  return { ...options, path: path.replace(/\$?\$(?:\[[^\]]*]|\{system\.[\w.]+})/g, (part) => parameters.fill(part)) }
}

/** A certificate, a key or a list of headers may be given as the path of its file. */
export function namesAFile({ multiline }: OptionField, value: unknown): value is string {
  return multiline === true && typeof value === 'string' && !/\n|: /.test(value)
}

/** The options that it gives are not yet checked. */
export function readConnectionUrl(text: string, context: UrlContext): UrlParts {
  const { what, variables, parameters, manifests, fileUrl } = context
  const filled = fillUrl(text, variables).replace(/^jdbc:/i, '')
  const url = pathAsUrl(filled, fileUrl) ?? URL.parse(filled)
  const manifest =
    manifests.find(({ recognizes }) => url && recognizes?.(url)) ??
    manifests.find(({ urlSchemes }) => urlSchemes.includes(url?.protocol.slice(0, -1) ?? ''))
  const inFragment = manifest?.settingsInFragment === true
  const isFiles = manifest?.levels.includes('folder')
  const isSpilt = (own: URL): boolean =>
    inFragment ? /^#[^=]*@/.test(own.hash) : isFiles ? own.hash !== '' : hasSpiltPassword(own)
  if (!url || !manifest || isSpilt(url)) {
    const schemes = manifests.map(({ urlSchemes }) => urlSchemes[0]).join(', ')
    throw new PenstockError(
      'invalid',
      say(`${what} is not a connection URL.`, `${what} 不是有效的连接 URL。`),
      say(
        `Write it as SCHEME://user:password@host:port/database (${schemes}), ` +
          'or as the path of a file, or as DIR?format=csv. ' +
          'In a password, write # / ? as %23 %2F %3F, or give it as ${AN_ENVIRONMENT_VARIABLE}.',
        `请写成 协议://用户:密码@主机:端口/库（${schemes}）、文件路径或 目录?format=csv。` +
          '密码中的 # / ? 请写成 %23 %2F %3F，或用 ${环境变量} 提供。',
      ),
    )
  }
  const settings = inFragment ? new URLSearchParams(url.hash.slice(1).replaceAll('+', '%2B')) : url.searchParams
  const tableSettings = Object.fromEntries([...settings].filter(([key]) => isTableSetting(manifest, key)))
  for (const key of Object.keys(tableSettings)) settings.delete(key)
  if (inFragment) url.hash = settings.toString()
  const options = withFilledPath(manifest.fromUrl(url), parameters)
  return { connection: { connector: manifest.id, options }, tableSettings }
}
