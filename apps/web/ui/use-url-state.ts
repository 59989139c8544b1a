import { useSearchParams } from 'next/navigation'

type Changes = Readonly<Record<string, string | undefined>>

function change(changes: Changes): void {
  const url = new URL(location.href)
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) url.searchParams.delete(name)
    else url.searchParams.set(name, value)
  }
  // Next follows the history API, so this redraws without asking the server.
  history.replaceState(null, '', url)
}

/** What a screen shows, kept in its address so that it can be reloaded and shared. */
export function useUrlState(): readonly [get: (name: string) => string | undefined, set: (changes: Changes) => void] {
  const parameters = useSearchParams()
  return [(name) => parameters.get(name) ?? undefined, change]
}
