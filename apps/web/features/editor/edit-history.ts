// Undo and redo, over whole documents. They share all that an edit left alone, so a step costs little.
import type { JobDocument } from '@penstock/core'

const MOST_STEPS = 200
/** Typing that goes on in one place, with no longer pause, is one step. */
const PAUSE_MILLISECONDS = 1_500

export interface EditHistory {
  readonly document: JobDocument
  readonly past: readonly JobDocument[]
  readonly future: readonly JobDocument[]
  /** Where and when the last edit changed a single text or number. */
  readonly typing?: { readonly place: string; readonly time: number }
}

export function historyOf(document: JobDocument): EditHistory {
  return { document, past: [], future: [] }
}

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null

/** Each value that differs, with its path and what it has become. */
function* differences(before: unknown, after: unknown, path: string): Generator<{ path: string; after: unknown }> {
  if (before === after) return
  // The first letter typed also brings the objects around it into being.
  const [one, other] = [before, after].map((value) => (value === undefined ? {} : value))
  if (!isBranch(one) || !isBranch(other)) {
    yield { path, after }
    return
  }
  const keys = new Set([...Object.keys(one), ...Object.keys(other)])
  if (keys.size === 0 && (before === undefined || after === undefined)) yield { path, after }
  for (const key of keys) yield* differences(one[key], other[key], `${path}/${key}`)
}

export function recorded(history: EditHistory, document: JobDocument, time: number): EditHistory {
  const [first, second] = differences(history.document, document, '')
  if (!first) return { ...history, document }
  const typed = !second && typeof first.after !== 'boolean' && !isBranch(first.after)
  const typing = typed ? { place: first.path, time } : undefined
  const goesOn = typed && history.typing?.place === first.path && time - history.typing.time < PAUSE_MILLISECONDS
  const past = goesOn ? history.past : [...history.past.slice(1 - MOST_STEPS), history.document]
  return { document, past, future: [], typing }
}

export function undone(history: EditHistory): EditHistory {
  const { document, past, future } = history
  return past.length === 0
    ? history
    : { document: past.at(-1)!, past: past.slice(0, -1), future: [...future, document] }
}

export function redone(history: EditHistory): EditHistory {
  const { document, past, future } = history
  if (future.length === 0) return history
  return { document: future.at(-1)!, past: [...past, document], future: future.slice(0, -1) }
}
