import { randomBytes } from 'node:crypto'
import { parseColumn, rowTexts, TimeZone, toProblem } from '@penstock/core'
import type {
  Batch,
  Claim,
  Endpoint,
  LogicalType,
  Purpose,
  ReadRequest,
  Receipt,
  Relation,
  Sink,
  Source,
  TableLoad,
  TableSchema,
} from '@penstock/core'
import type { SourceDriver, SourceSubject, Subject, Texts } from './driver.ts'

export const AWKWARD_NAME = `Or'd"er \`%_\\ 数?`

export const AS_TARGET: Purpose = { side: 'sink', optionsOf: () => ({}) }

export const NOTES = { id: { kind: 'int', bits: 32 }, note: { kind: 'text' } } as const

export interface Opened extends Endpoint {
  readonly source: Source
  readonly sink: Sink
}

export function notes(first: number, last: number, note = 'note'): Texts[] {
  return Array.from({ length: last - first + 1 }, (_, i) => [String(first + i), `${note} ${first + i}`])
}

export function receiptFor(rows: number): Receipt {
  return { read: rows, written: rows, rejected: 0, zeroDates: {} }
}

export function byId(rows: readonly Texts[]): Texts[] {
  return rows.toSorted(([a], [b]) => Number(a) - Number(b))
}

export function batchOf({ columns }: TableSchema, rows: readonly Texts[]): Batch {
  const misfit = (row: number, why: string): never => {
    throw new Error(`Row ${row} does not fit the designed table: ${why}`)
  }
  const how = { zone: new TimeZone('UTC'), round: false, misfit }
  const textsAt = (i: number): Texts => rows.map((row) => row[i] ?? null)
  return { length: rows.length, columns: columns.map(({ type }, i) => parseColumn(textsAt(i), type, how)) }
}

/** The code that the work fails with; undefined if it succeeds. */
export function failureCode(work: Promise<unknown>): Promise<string | undefined> {
  return work.then(
    () => undefined,
    (error: unknown) => toProblem(error).code,
  )
}

/** What a check of a source works with. */
export class SourceBench<Own extends SourceSubject = SourceSubject> {
  readonly driver: SourceDriver<Own>
  readonly subject: Own
  endpoint!: Opened
  private readonly opened: Endpoint[] = []

  constructor(driver: SourceDriver<Own>, subject: Own) {
    this.driver = driver
    this.subject = subject
  }

  /** What its tables are described for. */
  get purpose(): Purpose {
    const { subject } = this
    return subject.optionsOf ? { side: 'source', optionsOf: (table) => subject.optionsOf!(table) } : AS_TARGET
  }

  get awkwardName(): string {
    return this.driver.awkwardName ?? AWKWARD_NAME
  }

  /** Whether a table of notes is keyed by its `id`. */
  get hasKeys(): boolean {
    return this.driver.keyed ?? (!this.driver.filesOnly && !this.driver.idempotent)
  }

  /** Another endpoint, as another process would have. */
  async open(signal = new AbortController().signal): Promise<Opened> {
    const endpoint = (await this.subject.open(signal)) as Opened
    this.opened.push(endpoint)
    this.endpoint ??= endpoint
    return endpoint
  }

  async close(): Promise<void> {
    await Promise.all(this.opened.map((endpoint) => endpoint.close()))
    await this.subject.drop()
  }

  async describe(name: string): Promise<TableSchema> {
    const [schema] = await this.endpoint.catalog.describeTables([name], this.purpose)
    if (!schema) throw new Error(`The catalog does not describe ${name}.`)
    return schema
  }

  async notesTable(name: string, rows: readonly Texts[]): Promise<Relation> {
    await this.subject.createNotes(name, rows)
    return { schema: await this.describe(name) }
  }

  async read(relation: Relation, request: Partial<ReadRequest> = {}): Promise<Texts[]> {
    const columns = relation.schema.columns.map(({ name }) => name)
    const batches = await Array.fromAsync(this.endpoint.source.read({ relation, columns, ...request }))
    return batches.flatMap((batch) => rowTexts(batch))
  }
}

/** Adds the sink's calls, in their usual order. */
export class Bench extends SourceBench<Subject> {
  /** The ways in which a load may reach a table that exists. */
  get ways(): { direct: boolean }[] {
    return this.hasKeys && !this.driver.idempotent ? [{ direct: false }, { direct: true }] : [{ direct: false }]
  }

  storedNotes(table: string): Promise<Texts[]> {
    return this.subject.rows(table, NOTES)
  }

  /** A load that creates a table, keyed by its first column. */
  async newTable(name: string, types: Readonly<Record<string, LogicalType>> = NOTES): Promise<TableLoad> {
    const columns = Object.entries(types).map(([column, type], i) => ({
      name: column,
      type,
      nativeType: '',
      nullable: i > 0,
    }))
    const keys = { primaryKey: [columns[0]!.name], uniqueKeys: [], foreignKeys: [], indexed: [] }
    const wanted: TableSchema = { name, kind: 'table', connector: 'another', columns, ...keys }
    return this.loadInto((await this.endpoint.sink.designTable(wanted, new Map(), this.driver.options)).schema, {
      create: true,
    })
  }

  loadInto(target: TableSchema, changes: Partial<TableLoad> = {}): TableLoad {
    return {
      id: randomBytes(8).toString('hex'),
      table: target.name,
      fence: 1,
      target,
      create: false,
      columns: target.columns.map(({ name }) => name),
      mode: 'append',
      keys: target.primaryKey,
      zeroDateColumns: [],
      tasks: 1,
      signature: 'signature',
      direct: false,
      careful: false,
      options: this.driver.options,
      ...changes,
    }
  }

  async prepare(load: TableLoad, { sink } = this.endpoint): Promise<Claim> {
    const claim = await sink.claim([load])
    await claim.prepare(load)
    return claim
  }

  /** `meanwhile` runs once the rows are sent, and the task is kept unless it gives false. */
  async runTask(
    load: TableLoad,
    task: number,
    rows: readonly Texts[],
    meanwhile?: () => Promise<boolean | void>,
    { sink } = this.endpoint,
  ): Promise<void> {
    const writer = await sink.openTask(load, task)
    try {
      await writer.write(rows.length > 0 ? [batchOf(load.target, rows)] : [])
      if ((await meanwhile?.()) !== false) await writer.finish(receiptFor(rows.length))
    } finally {
      await writer.close()
    }
  }

  /** A whole load of one task. */
  async write(given: TableLoad, rows: readonly Texts[], meanwhile?: () => Promise<void>): Promise<void> {
    const load = { ...given, note: given.note ?? (await this.endpoint.sink.noteFor?.(given)) }
    const claim = await this.prepare(load)
    try {
      await this.runTask(load, 0, rows, meanwhile)
      if (!load.direct) await claim.commit([{ load, receipt: receiptFor(rows.length) }])
    } catch (error) {
      await claim.abandon()
      throw error
    } finally {
      await claim.release()
      await this.endpoint.sink.forget([load])
    }
  }
}

/** By the behaviour that each one checks. */
export type Checks<On = Bench> = Readonly<Record<string, (bench: On) => Promise<void>>>
