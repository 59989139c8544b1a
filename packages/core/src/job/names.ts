import type { Naming } from './document.ts'

/** What a system accepts as the name of a table or column. */
export interface NameRules {
  readonly maxLength: number
  readonly unit: 'bytes' | 'characters'
  /** Matches (globally) each character that is refused; it becomes an underscore. */
  readonly refused?: RegExp
  /** Column names that differ only by case are the same column. */
  readonly caseBlindColumns?: boolean
  /** It keeps every name in lower case. */
  readonly lowerCase?: boolean
}

const utf8 = new TextEncoder()

/** Eight hex digits (FNV-1a) that keep two altered names apart, the same in every run. */
export function nameTag(name: string): string {
  let hash = 0x811c9dc5
  for (const byte of utf8.encode(name)) hash = Math.imul(hash ^ byte, 0x01000193)
  return (hash >>> 0).toString(16).padStart(8, '0')
}

/** The name itself where the target takes it; else a shortened one, tagged with a hash of the whole. */
export function fitName(given: string, { maxLength, unit, refused, lowerCase }: NameRules): string {
  const name = lowerCase ? given.toLowerCase() : given
  const size = (text: string): number => (unit === 'bytes' ? utf8.encode(text).length : Array.from(text).length)
  const allowed = refused ? name.replace(refused, '_') : name
  if (allowed === name && size(name) <= maxLength) return name
  const tag = `_${nameTag(name)}`
  const characters = Array.from(allowed)
  while (size(characters.join('')) + tag.length > maxLength) characters.pop()
  return characters.join('') + tag
}

/** The name asked for, before the target's limits apply (see `fitName`). */
export function wantedTableName(source: string, naming: Naming, byHand?: string): string {
  if (byHand) return byHand
  const name = naming.prefix + source + naming.suffix
  if (naming.case === 'keep') return name
  return naming.case === 'lower' ? name.toLowerCase() : name.toUpperCase()
}

/** What the target of a pattern of devices is named after. */
export function withoutStars(pattern: string): string {
  if (!pattern.includes('*')) return pattern
  const nodes = pattern.split('.').map((node) => node.replaceAll('*', ''))
  return nodes.filter(Boolean).join('.') || 'devices'
}

/** The item with exactly this name, else the only one that differs from it by case alone. */
export function findByName<Item extends { readonly name: string }>(
  items: readonly Item[],
  name: string,
): Item | undefined {
  const exact = items.find((item) => item.name === name)
  if (exact) return exact
  const alike = items.filter((item) => item.name.toLowerCase() === name.toLowerCase())
  return alike.length === 1 ? alike[0] : undefined
}

/** Whether `name` fits a pattern of `*` and `?`, in time that grows only with their lengths. */
export function fitsPattern(pattern: string, name: string): boolean {
  const letters = Array.from(name)
  let ends = [true, ...letters.map(() => false)]
  for (const sign of pattern) {
    const first = ends.indexOf(true)
    ends = ends.map((_, i) =>
      sign === '*' ? first >= 0 && i >= first : i > 0 && ends[i - 1]! && (sign === '?' || sign === letters[i - 1]),
    )
  }
  return ends.at(-1)!
}
