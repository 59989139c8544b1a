import { formatCount, type Locale, type Localized } from '@penstock/core'
import { useMemo } from 'react'
import { useLocale } from './locale-context.tsx'

/** Each entry holds every language, so a missing translation does not compile. */
export type Catalog = Readonly<Record<string, Localized | ((...values: never[]) => Localized)>>

export type Messages<Entries extends Catalog> = {
  readonly [Key in keyof Entries]: Entries[Key] extends (...values: infer Values) => Localized
    ? (...values: Values) => string
    : string
}

function translate<Entries extends Catalog>(catalog: Entries, locale: Locale): Messages<Entries> {
  const entries = Object.entries(catalog).map(([key, entry]) => [
    key,
    typeof entry === 'function' ? (...values: never[]): string => entry(...values)[locale] : entry[locale],
  ])
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `fromEntries` forgets the keys
  return Object.fromEntries(entries) as Messages<Entries>
}

/** A catalog in the user's language. */
export function useMessages<Entries extends Catalog>(catalog: Entries): Messages<Entries> {
  const { locale } = useLocale()
  return useMemo(() => translate(catalog, locale), [catalog, locale])
}

/** "1 table", "5,000 tables". Chinese needs no such thing. */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`
}
