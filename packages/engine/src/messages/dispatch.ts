// Sends the rows that an outbox's log lacks, and notes each message as it is accepted.
import { hasCode, PenstockError, toProblem } from '@penstock/core'
import type { Message, Messenger, TableMapping } from '@penstock/core'
import { pickRows, type Rows, type TaskRows } from '../run/task-rows.ts'
import { comparedAs, Marker, takeMarks, type Marks } from './marks.ts'
import type { Outbox } from './outbox.ts'
import { SentRows } from './sent-rows.ts'

/** The sink has tried as often as its options allow, so the engine must not, whatever the code. */
export class NotAccepted extends PenstockError {}

interface Marked {
  readonly rows: Rows
  readonly marks: Marks
}

interface Letter {
  readonly message: Message
  readonly among: Marked
  readonly first: number
}

const span = (first: number, count: number): number[] => Array.from({ length: count }, (_, i) => first + i)

function pick({ rows, marks }: Marked, picked: readonly number[]): Marked {
  return picked.length === rows.batch.length
    ? { rows, marks }
    : { rows: pickRows(rows, picked), marks: takeMarks(marks, picked) }
}

export interface Dispatch {
  readonly reader: TaskRows
  readonly mapping: TableMapping
  readonly outbox: Outbox
  readonly signal: AbortSignal
  readonly onAccepted: (rows: number) => void
}

async function* unsentRows({ reader, mapping, outbox }: Dispatch): AsyncGenerator<Marked> {
  const { source, fields, cursorField } = mapping
  const { log, floors } = outbox
  const sources = fields.map((field) => comparedAs(source.columns.find(({ name }) => name === field.source)))
  const columns = [...new Set(sources.filter((name) => name !== undefined))].toSorted()
  const cursor = cursorField === undefined ? undefined : fields.findIndex(({ target }) => target === cursorField)
  // A digest of each column lets a later run know a row though it no longer reads them all.
  const eachColumn = [columns, ...columns.map((name) => [name])]
  const byDevice = Boolean(floors?.next.deviceColumns.length)
  for await (const sent of SentRows.shares(() => log.read(), columns)) {
    for await (const rows of reader.wanted()) {
      const marker = new Marker(rows.batch, sources, cursor)
      const isKept = byDevice || Boolean(floors?.next.rowsAbove(marker.marks([])).length)
      const marks = marker.marks(isKept ? eachColumn : [columns])
      const above = byDevice ? new Set(floors!.reading.rowsAbove(marks)) : undefined
      const unsent = sent.unsent(marker, rows.batch.length).filter((row) => above?.has(row) ?? true)
      if (unsent.length > 0) yield pick({ rows, marks }, unsent)
    }
  }
}

function* lettersOf(messenger: Messenger, among: Marked): Generator<Letter> {
  let first = 0
  for (const message of messenger.pack(among.rows.batch)) {
    yield { message, among, first }
    first += message.rows
  }
  if (first !== among.rows.batch.length) throw new Error(`Messages hold ${first} of ${among.rows.batch.length} rows`)
}

async function deliver({ message, among, first }: Letter, messenger: Messenger, dispatch: Dispatch): Promise<void> {
  const own = span(first, message.rows)
  dispatch.signal.throwIfAborted()
  try {
    await message.send()
  } catch (error) {
    const { code, message: reason, remedy } = toProblem(error)
    if (!hasCode(error, 'rejected')) throw new NotAccepted(code, reason, remedy)
    if (own.length === 1)
      return dispatch.reader.reject(among.rows, among.rows.sourceRows?.[first] ?? first, () => reason, remedy)
    for (const half of [own.slice(0, own.length >> 1), own.slice(own.length >> 1)])
      for (const letter of lettersOf(messenger, pick(among, half))) await deliver(letter, messenger, dispatch)
    return
  }
  dispatch.onAccepted(message.rows)
  await dispatch.outbox.log.append(takeMarks(among.marks, own))
}

/** At the first failure no further message leaves, and those on their way are seen to their end. */
export async function sendRows(messenger: Messenger, given: Dispatch): Promise<void> {
  const failure = new AbortController()
  const dispatch = { ...given, signal: AbortSignal.any([given.signal, failure.signal]) }
  async function* allLetters(): AsyncGenerator<Letter> {
    for await (const marked of unsentRows(dispatch)) yield* lettersOf(messenger, marked)
  }
  const letters = allLetters()
  const write = async (): Promise<void> => {
    for (let next; !(next = await letters.next()).done;) await deliver(next.value, messenger, dispatch)
  }
  await Promise.all(Array.from({ length: messenger.writers }, () => write().catch((error) => failure.abort(error))))
  await letters.return(undefined)
  failure.signal.throwIfAborted()
}

export async function passOverRows(dispatch: Dispatch): Promise<void> {
  for await (const { marks } of unsentRows(dispatch)) await dispatch.outbox.log.append(marks)
}
