import { manifestOf } from '@penstock/connectors/manifests'
import { optionFields, parseOrThrow, PenstockError, say, type Connection, type ConnectionOptions } from '@penstock/core'
import type { Connection as ConnectionRow } from '../generated/client.ts'
import type { Vault } from '../secrets/vault.ts'

type StoredOptions = Pick<ConnectionRow, 'options' | 'secrets' | 'secretNames'>

function pick(options: ConnectionOptions, keep: (name: string, value: unknown) => boolean): ConnectionOptions {
  return Object.fromEntries(Object.entries(options).filter(([name, value]) => keep(name, value)))
}

export function publicOptions(row: ConnectionRow): ConnectionOptions {
  return JSON.parse(row.options) as ConnectionOptions
}

function secretOptions(vault: Vault, { id, secrets }: ConnectionRow): ConnectionOptions {
  return secrets === null ? {} : (vault.open(secrets, id) as ConnectionOptions)
}

/** With its secrets in the clear. */
export function revealConnection(vault: Vault, row: ConnectionRow): Connection {
  return { connector: row.connector, options: { ...publicOptions(row), ...secretOptions(vault, row) } }
}

export function sealOptions(vault: Vault, id: string, { connector, options }: Connection): StoredOptions {
  const secretNames = optionFields(manifestOf(connector))
    .filter(({ name, secret }) => secret && options[name] !== undefined && options[name] !== '')
    .map(({ name }) => name)
  const secrets = pick(options, (name) => secretNames.includes(name))
  return {
    options: JSON.stringify(pick(options, (name, value) => !secretNames.includes(name) && value !== '')),
    secrets: secretNames.length > 0 ? vault.seal(secrets, id) : null,
    secretNames,
  }
}

/** Validates options from a form. Secrets that it leaves out come from `saved`, but never go to a new address. */
export function resolveOptions(
  vault: Vault,
  { connector, options: given }: Connection,
  saved?: ConnectionRow,
): Connection {
  const manifest = manifestOf(connector)
  const omitted = saved?.secretNames.filter((name) => given[name] === undefined) ?? []
  const kept = saved && omitted.length > 0 ? pick(secretOptions(vault, saved), (name) => omitted.includes(name)) : {}
  const options = parseOrThrow(manifest.options, { ...pick(given, (_, value) => value !== null), ...kept })

  const fields = optionFields(manifest)
  const needed = fields.filter(({ name }) => omitted.includes(name)).map(({ label }) => label)
  if (saved && needed.length > 0) {
    const before = publicOptions(saved)
    if (
      saved.connector !== connector ||
      fields.some(({ name, address, secret }) => address && !secret && options[name] !== before[name])
    ) {
      throw new PenstockError(
        'invalid',
        say(
          'The address changed, and saved secrets are never sent to a new one.',
          '地址已更改，已保存的机密信息不会发送到新地址。',
        ),
        say(
          `Enter again, or clear: ${needed.map(({ en }) => en).join(', ')}.`,
          `请重新输入或清除：${needed.map(({ zh }) => zh).join('、')}。`,
        ),
      )
    }
  }
  return { connector, options }
}
