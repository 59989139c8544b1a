// Names and literals in CQL.
export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`
}

export function nameList(names: readonly string[]): string {
  return names.map(quoteName).join(', ')
}

export function qualified(keyspace: string, name: string): string {
  return `${quoteName(keyspace)}.${quoteName(name)}`
}

export function unquoted(word: string): string {
  return /^".*"$/s.test(word) ? word.slice(1, -1).replaceAll('""', '"') : word
}

/** Exactly, then in lower case, as CQL reads a name without quotes. */
export function resolveName(names: readonly string[], given: string): string | undefined {
  const inQuotes = unquoted(given)
  return [given, inQuotes === given ? given.toLowerCase() : inQuotes].find((name) => names.includes(name))
}
