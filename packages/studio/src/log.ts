/** The reason in one line. A failed connection to a name with several addresses has a code but no message. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  return error.message.trim().replace(/\s+/g, ' ') || String((error as NodeJS.ErrnoException).code ?? error.name)
}

const REPEAT_AFTER_MS = 30_000
const recent = new Set<string>()

/** Writes a fault of the studio itself to stderr. An outage repeats one fault many times a second, so repeats are held back. */
export function logFault(doing: string, error: unknown): void {
  const line = `Could not ${doing}: ${reasonOf(error)}`
  if (recent.has(line)) return
  recent.add(line)
  setTimeout(() => recent.delete(line), REPEAT_AFTER_MS).unref()
  console.error(`${new Date().toISOString()} ${line}`)
}
