import { readFileSync } from 'node:fs'
import { manifestOf, manifests } from '@penstock/connectors/manifests'
import { optionFields, parseOrThrow, type Connection, type ConnectionOptions } from '@penstock/core'
import { usageError } from './usage-error.ts'
import { fillVariables, type Variables } from './variables.ts'

/** A variable that stands for the user or the password is taken literally, whatever characters it holds. */
function fillUrl(url: string, variables: Variables): string {
  const login = /^[a-z:]+\/\/.*@/i.exec(url)?.[0] ?? ''
  return fillVariables(login, variables, encodeURIComponent) + fillVariables(url.slice(login.length), variables)
}

/** On the command line, a certificate or key is given as the path of its file. */
function readFiles(connector: string, options: ConnectionOptions): ConnectionOptions {
  const texts = optionFields(manifestOf(connector)).flatMap(({ name, multiline }) => {
    const path = options[name]
    if (!multiline || typeof path !== 'string' || path.includes('\n')) return []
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

/** `what` names the URL in errors, which never quote it, since it may hold a password. */
export function connectionFromUrl(text: string, what: string, variables: Variables): Connection {
  const url = URL.parse(fillUrl(text, variables).replace(/^jdbc:/i, ''))
  const manifest = manifests.find(({ urlSchemes }) => urlSchemes.includes(url?.protocol.slice(0, -1) ?? ''))
  if (!url || !manifest || hasSpiltPassword(url)) {
    const schemes = manifests.map(({ urlSchemes }) => `${urlSchemes[0]}://`).join(' or ')
    throw usageError(
      `${what} is not a connection URL. Write it as ${schemes}user:password@host:port/database. ` +
        'In a password, write # / ? as %23 %2F %3F, or give it as ${AN_ENVIRONMENT_VARIABLE}.',
    )
  }
  return checkedConnection(manifest.id, manifest.fromUrl(url))
}
