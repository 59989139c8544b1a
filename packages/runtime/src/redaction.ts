import { manifests } from '@penstock/connectors/manifests'
import { optionFields, type Connection } from '@penstock/core'

const MASK = '***'

/**
 * Masks the connections' secrets in every message within a value. Messages are built without secrets; this catches
 * one that a server or driver echoes. A secret that is also a user, host or database name is left as it is, since
 * masking those would both garble the message and give the secret away.
 */
export function redactor(connections: readonly Connection[]): <Value>(value: Value) => Value {
  const values = (secret: boolean): string[] =>
    connections.flatMap(({ connector, options }) => {
      const manifest = manifests.find(({ id }) => id === connector)
      const fields = manifest ? optionFields(manifest).filter((field) => Boolean(field.secret) === secret) : []
      return fields.map(({ name }) => options[name]).filter((value) => typeof value === 'string')
    })
  const open = values(false)
  const secrets = values(true)
    .filter((secret) => secret.length >= 4 && !open.some((value) => value.includes(secret)))
    .flatMap((secret) => [secret, encodeURIComponent(secret.toWellFormed())])
  const mask = (key: string, value: unknown): unknown =>
    (key === 'en' || key === 'zh') && typeof value === 'string'
      ? secrets.reduce((text, secret) => text.replaceAll(secret, MASK), value)
      : value
  return <Value>(value: Value): Value => JSON.parse(JSON.stringify(value, mask)) as Value
}
