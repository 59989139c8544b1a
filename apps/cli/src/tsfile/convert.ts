// One source file into finished TsFiles, which still have their hidden names.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { LocalStorage } from '@penstock/connectors/local-storage'
import { takeColumn, textsOf, toProblem, type Batch, type ColumnSchema, type Problem } from '@penstock/core'
import type { InputFile, WriteSettings } from '@penstock/formats'
import { seriesColumn } from '@penstock/formats/series/types'
import { TsFileWriter } from '@penstock/formats/tsfile-writer'
import { Conformer, type FieldPlan } from '@penstock/runtime'
import { badValue, refusal } from './messages.ts'
import { StartAgain, type Reading, type Rows, type SeriesColumn, type Settings } from './reading.ts'
import type { Source } from './sources.ts'

export interface Task {
  readonly source: Source
  readonly settings: Settings
  /** Where the TsFiles are written. */
  readonly staging: string
}

export interface Converted {
  /** One for each block, in order. */
  readonly staged: readonly string[]
  readonly read: number
  /** Rows that fell on an earlier one's point. */
  readonly merged: number
  readonly columns: readonly (SeriesColumn & { readonly category: 'TIME' | 'TAG' | 'FIELD' })[]
  readonly notices: readonly string[]
}

export type Outcome = Converted | { readonly problem: Problem }

export const tableNameOf = ({ source, settings }: Task): string =>
  (settings.schema?.tableName ?? settings.tableName ?? source.stem).toLowerCase()

function fieldPlans({ columns, timeColumn }: Reading, { schema, timePrecision }: Settings): FieldPlan[] {
  const plan = ({ name, dataType }: SeriesColumn): FieldPlan => ({
    target: seriesColumn(name, dataType, timePrecision),
    // Whoever asks for FLOAT or DOUBLE asks for the nearest one.
    round: schema !== undefined && (dataType === 'FLOAT' || dataType === 'DOUBLE'),
    required: name === timeColumn,
    nullsZeroDates: false,
  })
  const constants = (schema?.tagColumns ?? []).filter((tag) => tag.default !== undefined)
  return [
    ...constants.map((tag) => ({ ...plan({ name: tag.name, dataType: 'STRING' }), constant: tag.default })),
    ...columns.map((column, sourceIndex) => ({ ...plan(column), sourceIndex })),
  ]
}

/** One try at writing a file's rows. */
class Conversion {
  readonly staged: string[] = []
  private readonly task: Task
  private readonly storage: LocalStorage
  private readonly reading: Reading
  private readonly plans: readonly FieldPlan[]
  private readonly columns: readonly ColumnSchema[]
  private readonly writing: WriteSettings
  private readonly notices: string[] = []
  private readonly conformer: Conformer
  private read = 0
  private merged = 0

  constructor(task: Task, storage: LocalStorage, reading: Reading) {
    const { schema, timePrecision } = task.settings
    this.task = task
    this.storage = storage
    this.reading = reading
    this.plans = fieldPlans(reading, task.settings)
    this.columns = this.plans.map(({ target }) => target)
    this.conformer = new Conformer(this.plans, task.settings.zone.name)
    this.writing = {
      tableName: tableNameOf(task),
      timePrecision,
      timeColumn: reading.timeColumn,
      tagColumns: schema?.tagColumns.map(({ name }) => name) ?? [],
      notice: ({ en }) => this.notices.push(en),
    }
  }

  async run(): Promise<Converted> {
    const rows = this.reading.rows()[Symbol.asyncIterator]()
    try {
      let next = await this.writeBlock(rows, await rows.next())
      while (!next.done) next = await this.writeBlock(rows, next)
    } finally {
      await rows.return?.()
    }
    const { staged, read, merged, writing } = this
    if (merged > 0 && !this.task.settings.schema)
      this.notices.push('If a column tells devices apart, make it a tag in a --schema file, and they stay apart.')
    const columns = this.columns.map(({ name, nativeType }) => ({
      name,
      dataType: nativeType as SeriesColumn['dataType'],
      category:
        name === writing.timeColumn
          ? ('TIME' as const)
          : writing.tagColumns!.includes(name)
            ? ('TAG' as const)
            : ('FIELD' as const),
    }))
    return { staged, read, merged, columns, notices: [...this.reading.notices, ...this.notices] }
  }

  /** Gives the first rows of the next block. */
  private async writeBlock(rows: AsyncIterator<Rows>, first: IteratorResult<Rows>): Promise<IteratorResult<Rows>> {
    const path = join(this.task.staging, `${randomUUID()}.part`)
    this.staged.push(path)
    const output = await this.storage.create(path)
    try {
      const writer = new TsFileWriter(this.columns, (bytes) => output.write(bytes), this.writing)
      let next = first
      for (; !next.done && next.value.block === (first.value as Rows).block; next = await rows.next()) {
        await writer.write(this.conformed(next.value))
        if (writer.bufferedBytes > this.task.settings.sortBytes) await writer.flush()
      }
      await writer.end()
      await output.end()
      this.merged += writer.merged
      return next
    } finally {
      await output.abort()
    }
  }

  private conformed({ batch, placeOf }: Rows): Batch {
    if (this.read === 0) this.noteZone(batch)
    this.read += batch.length
    const conformed = this.conformer.conform(batch)
    if (conformed.faults.size === 0) return conformed.batch
    const [row, { field, why }] = [...conformed.faults].reduce((first, fault) => (fault[0] < first[0] ? fault : first))
    const [text] = textsOf(takeColumn(batch.columns[field.sourceIndex!]!, [row]))
    throw badValue(`${this.task.source.shown}, ${placeOf(row)}`, field.target, text, why)
  }

  private noteZone({ columns }: Batch): void {
    const { name, given } = this.task.settings.zone
    const needsZone = this.reading.columns.some(({ dataType }, i) => {
      const { kind } = columns[i]!.type
      return dataType === 'TIMESTAMP' && (kind === 'timestamp' || kind === 'date' || kind === 'text')
    })
    if (needsZone && !given)
      this.notices.push(`Times that name no zone are taken to be in ${name}, this machine’s. --time_zone changes that.`)
  }
}

async function open({ source, settings }: Task, storage: LocalStorage): Promise<Reading> {
  const file: InputFile = {
    name: source.shown,
    size: source.size,
    read: (start, length) => storage.read(source.path, start, length),
    stream: (start) => storage.stream(source.path, start),
  }
  return source.format === 'csv'
    ? (await import('./csv-reading.ts')).readCsv(file, settings)
    : (await import('./typed-reading.ts')).readTyped(file, source.format, settings)
}

async function convert(task: Task, storage: LocalStorage): Promise<Converted> {
  const reading = await open(task, storage)
  for (;;) {
    const conversion = new Conversion(task, storage, reading)
    try {
      const converted = await conversion.run()
      if ((await storage.stat(task.source.path))?.version === task.source.version) return converted
      throw refusal(`${task.source.shown}: it changed during the run.`, 'Convert it again when it is complete.')
    } catch (error) {
      for (const path of conversion.staged) await storage.remove(path)
      if (!(error instanceof StartAgain)) throw error
    }
  }
}

/** Never fails: what went wrong is in the outcome. */
export async function runTask(task: Task, signal: AbortSignal): Promise<Outcome> {
  try {
    return await convert(task, new LocalStorage({ signal }))
  } catch (error) {
    return { problem: toProblem(error) }
  }
}
