import type { StateStore } from '@penstock/core'
import { markColumn, type Marks, type Part } from '../messages/marks.ts'
import { takenOver } from './journal.ts'

/** The store gives a page at a time, so this bounds the memory that reading takes. */
const PAGE_CHARACTERS = 2 << 20

type SavedMarks = readonly [parts: readonly Part[], columns: readonly string[]]

function encode({ parts, batch }: Marks): SavedMarks {
  return [parts, batch.columns.map(({ data }) => Buffer.from(data).toString('base64'))]
}

function decode([parts, texts]: SavedMarks): Marks {
  const columns = texts.map((text) => markColumn(Buffer.from(text, 'base64')))
  return { parts, batch: { length: columns[0]!.length, columns } }
}

/** The marks of rows that a message sink has accepted, as entries `FOLDER/PAGE/NUMBER` that are only ever added to. */
export class SentLog {
  private readonly store: StateStore
  private readonly folder: string
  /** Where the next entry goes. Known once the log has been read to its end, or cleared. */
  private end: { page: number; entries: number; characters: number } | undefined
  private waiting: { readonly marks: SavedMarks[]; readonly saved: Promise<void> } | undefined
  private lastSave = Promise.resolve()

  constructor(store: StateStore, folder: string) {
    this.store = store
    this.folder = `${folder}/`
  }

  async *read(): AsyncGenerator<Marks> {
    let end = { page: 0, entries: 0, characters: 0 }
    for (let page = 0; ; page++) {
      const entries = await this.store.list(`${this.folder}${page}/`)
      if (entries.length === 0) break
      end = { page, entries: entries.length, characters: entries.reduce((sum, { value }) => sum + value.length, 0) }
      for (const { value } of entries) yield* (JSON.parse(value) as SavedMarks[]).map(decode)
    }
    this.end ??= end
  }

  /** Durable once it resolves. Marks that come during one write share the next. */
  append(marks: Marks): Promise<void> {
    if (!this.waiting) {
      const group: SavedMarks[] = []
      this.lastSave = this.lastSave.then(() => {
        this.waiting = undefined
        return this.save(JSON.stringify(group))
      })
      this.waiting = { marks: group, saved: this.lastSave }
    }
    this.waiting.marks.push(encode(marks))
    return this.waiting.saved
  }

  async clear(): Promise<void> {
    await this.store.remove(this.folder)
    this.end = { page: 0, entries: 0, characters: 0 }
  }

  private async save(value: string): Promise<void> {
    const last = this.end!
    const { page, entries, characters } =
      last.characters < PAGE_CHARACTERS ? last : { page: last.page + 1, entries: 0, characters: 0 }
    // Two runs that both send would want the same entry, so one of them stops after a single message.
    if (!(await this.store.put(`${this.folder}${page}/${entries}`, value, 0))) throw takenOver()
    this.end = { page, entries: entries + 1, characters: characters + value.length }
  }
}
