import { manifests } from '@penstock/connectors/manifests'
import { optionFields, type ConnectionOptions, type Manifest } from '@penstock/core'

/** What a form holds for each option. For a saved secret, nothing keeps it and null removes it. */
export type OptionValues = Readonly<Record<string, string | number | boolean | string[] | null | undefined>>

export function formValues(manifest: Manifest, options: ConnectionOptions = {}): OptionValues {
  const values: Record<string, OptionValues[string]> = {}
  for (const { name, defaultValue } of optionFields(manifest)) {
    const value = options[name] ?? defaultValue
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') values[name] = value
    else if (Array.isArray(value)) values[name] = value.map(String)
  }
  return values
}

export function optionsOf(values: OptionValues): ConnectionOptions {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== '' && value !== undefined))
}

/** The names of the options that the connector's schema refuses. A secret that is kept counts as given. */
export function faultyOptions(manifest: Manifest, values: OptionValues, keptSecrets: readonly string[]): string[] {
  const given = Object.fromEntries(Object.entries(optionsOf(values)).filter(([, value]) => value !== null))
  const issues = manifest.options.safeParse(given).error?.issues ?? []
  return issues.map(({ path }) => String(path[0])).filter((name) => name in given || !keptSecrets.includes(name))
}

export interface ParsedUrl {
  readonly manifest: Manifest
  readonly values: OptionValues
  /** Parameters that the connector has no option for. */
  readonly ignored: readonly string[]
}

/** Undefined when no connector knows the URL's scheme. JDBC's prefix is allowed. */
export function parseConnectionUrl(text: string, among: readonly Manifest[] = manifests): ParsedUrl | undefined {
  const url = URL.parse(text.trim().replace(/^jdbc:/i, ''))
  const manifest =
    url &&
    (among.find(({ recognizes }) => recognizes?.(url)) ??
      among.find(({ urlSchemes }) => urlSchemes.includes(url.protocol.slice(0, -1))))
  if (!manifest) return undefined
  const options = manifest.fromUrl(url)
  const ignored = Object.keys(options).filter((name) => !(name in manifest.options.shape))
  return { manifest, values: formValues(manifest, options), ignored }
}

/** Where a connection leads, such as `db.example.com:5432`. */
export function addressOf(manifest: Manifest, options: ConnectionOptions): string {
  const values = formValues(manifest, options)
  return optionFields(manifest)
    .filter(({ address, secret }) => address && !secret)
    .flatMap(({ name }) => values[name] ?? [])
    .reduce<string>(
      (text, part) => (text ? `${text}${typeof part === 'number' ? ':' : ' · '}${part}` : String(part)),
      '',
    )
}

export function exampleUrl({ urlSchemes, levels, localFolder, settingsInFragment }: Manifest): string {
  if (settingsInFragment) return `${urlSchemes[0]}://host/path?key=value`
  const rest = localFolder ? '/folder' : levels.includes('folder') ? '…/folder' : 'user:password@host/database'
  return `${urlSchemes[0]}://${rest}`
}
