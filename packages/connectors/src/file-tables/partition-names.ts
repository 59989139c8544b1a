// Partition folders, named as Hive names them.
import type { PartitionValues } from './host.ts'

export const DEFAULT_PARTITION = '__HIVE_DEFAULT_PARTITION__'

// oxlint-disable-next-line no-control-regex
const UNSAFE = /[\x00-\x1f\x7f"#%'*/:=?\\{[\]^]/g

const percent = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`

export function escapePartitionText(text: string): string {
  return text.replace(UNSAFE, percent)
}

/** Hive escapes only ASCII; pyarrow and DuckDB also escape the UTF-8 bytes of other characters. */
export function unescapePartitionText(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes)
    } catch {
      return escapes
    }
  })
}

/** Such as `dt=2024-01-01/region=a%2Fb`. A key is kept from hiding its folder, and a value from passing for NULL. */
export function partitionPath(keys: readonly string[], values: PartitionValues): string {
  const folders = keys.map((key, i) => {
    const value = values[i] ?? null
    const text =
      value === DEFAULT_PARTITION ? value.replace('_', percent) : escapePartitionText(value ?? DEFAULT_PARTITION)
    return `${escapePartitionText(key).replace(/^[._]/, percent)}=${text}`
  })
  return folders.join('/')
}

/** Undefined for a folder that is no partition. */
export function parsePartitionFolder(name: string): [key: string, value: string | null] | undefined {
  const at = name.indexOf('=')
  if (at < 1) return undefined
  const value = name.slice(at + 1)
  return [unescapePartitionText(name.slice(0, at)), value === DEFAULT_PARTITION ? null : unescapePartitionText(value)]
}
