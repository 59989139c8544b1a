// The studio's own log: one JSON object on each line of stderr. What a run says to its users is in the database.
export const LOG_LEVELS = ['info', 'warn', 'error'] as const
type Level = (typeof LOG_LEVELS)[number]
type Fields = Readonly<Record<string, string | number | null | undefined>>

const LOGIN_IN_URL = /(?<=:\/\/[^\s/:@]*:)[^\s/]*(?=@)/g

export function log(level: Level, event: string, message: string, fields: Fields = {}): void {
  const least = LOG_LEVELS.findIndex((known) => known === process.env.PENSTOCK_LOG_LEVEL)
  if (LOG_LEVELS.indexOf(level) < least) return
  const line = { time: new Date().toISOString(), level, event, message: message.replace(LOGIN_IN_URL, '***') }
  console.error(JSON.stringify({ ...line, ...fields, pid: process.pid }))
}

/** The reason in one line. A failed connection to a name with several addresses has a code but no message. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  return error.message.trim().replace(/\s+/g, ' ') || String((error as NodeJS.ErrnoException).code ?? error.name)
}

const REPEAT_AFTER_MS = 30_000
const recent = new Set<string>()

/** Logs a fault of the studio itself. An outage repeats one fault many times a second, so repeats are held back. */
export function logFault(doing: string, error: unknown, fields?: Fields): void {
  const line = `Could not ${doing}: ${reasonOf(error)}`
  if (recent.has(line)) return
  recent.add(line)
  setTimeout(() => recent.delete(line), REPEAT_AFTER_MS).unref()
  log('error', 'fault', line, fields)
}
