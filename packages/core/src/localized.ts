export type Locale = 'en' | 'zh'

/** Text for people, in every language of the studio. It is stored whole, so an old log needs no catalog. */
export type Localized = Readonly<Record<Locale, string>>

export function say(en: string, zh: string): Localized {
  return { en, zh }
}

/** With commas between thousands. `Intl` would cost every start some milliseconds. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(?:\d{3})+$)/g, ',')
}

/** The first few names, for a message that must stay short whatever their number. */
export function listNames(names: readonly string[], most = 6): string {
  return names.slice(0, most).join(', ') + (names.length > most ? `, … (+${names.length - most})` : '')
}
