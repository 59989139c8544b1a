// One task's files for one partition.
import { randomBytes } from 'node:crypto'
import { textsOf, type Batch, type ColumnSchema, type TableLoad } from '@penstock/core'
import { loadFormat, type Bounds, type FileWriter, type WriteSettings } from '@penstock/formats'
import { Extremes } from '@penstock/formats/columnar/extremes'
import { countSet, sliceRows } from '@penstock/formats/columnar/rows'
import type { FileOutput } from '../storage/storage.ts'
import type { Partition } from './host.ts'
import type { StagedFile } from './staged-tasks.ts'
import { storedColumns } from './table-file.ts'
import type { WorkFolder } from './work-folder.ts'

const ROWS_IN_A_SHEET = 1_048_575

class OpenFile {
  readonly staged = randomBytes(8).toString('hex')
  readonly extremes = new Extremes()
  writer!: FileWriter
  output: FileOutput | undefined
  size = 0
  rows = 0
  nulls = 0
  hasOutliers = false

  get bounds(): Bounds | undefined {
    if (this.hasOutliers) return undefined
    const [least, greatest] = this.extremes.column ? textsOf(this.extremes.column) : []
    return { least: least ?? undefined, greatest: greatest ?? undefined, nulls: this.nulls }
  }
}

export class PartitionWriter {
  private readonly work: WorkFolder
  private readonly load: TableLoad
  private readonly partition: Partition
  private readonly columns: readonly ColumnSchema[]
  private readonly notice: WriteSettings['notice']
  private readonly cursor: number
  private readonly rowsPerFile: number
  private readonly files: StagedFile[] = []
  private file: OpenFile | undefined

  constructor(work: WorkFolder, load: TableLoad, partition: Partition, notice?: WriteSettings['notice']) {
    const { target, options, cursor } = load
    this.work = work
    this.load = load
    this.partition = partition
    this.notice = notice
    this.columns = storedColumns(target)
    this.cursor = this.columns.findIndex(({ name }) => name === cursor)
    this.rowsPerFile = target.files?.single
      ? Infinity
      : Math.min(Number(options?.rowsPerFile ?? Infinity), partition.format === 'excel' ? ROWS_IN_A_SHEET : Infinity)
  }

  static async emptyFile(work: WorkFolder, load: TableLoad, partition: Partition): Promise<StagedFile[]> {
    const writer = new PartitionWriter(work, load, partition)
    try {
      await writer.open()
      return await writer.end()
    } finally {
      await writer.abort()
    }
  }

  get bufferedBytes(): number {
    return this.file?.writer.bufferedBytes ?? 0
  }

  /** Starts the file with these bytes, which hold whole rows and any header. */
  async continueFrom(bytes: AsyncIterable<Uint8Array>): Promise<void> {
    const file = (this.file = new OpenFile())
    for await (const chunk of bytes) await this.send(file, chunk)
    await this.open(file, { header: false })
  }

  /** The batch has the table's stored columns. */
  async write(batch: Batch): Promise<void> {
    const { length } = batch
    for (let start = 0; start < length;) {
      const file = this.file ?? (await this.open())
      const end = Math.min(length, start + this.rowsPerFile - file.rows)
      const rows = sliceRows(batch, start, end)
      const cursor = rows.columns[this.cursor]
      if (cursor) {
        file.extremes.add(cursor)
        file.hasOutliers ||= cursor.outliers !== undefined
        file.nulls += rows.length - countSet(cursor.validity, rows.length)
      }
      await file.writer.write(rows)
      file.rows += rows.length
      start = end
      if (file.rows === this.rowsPerFile) await this.end()
    }
  }

  async flush(): Promise<void> {
    await this.file?.writer.flush()
  }

  /** Gives every file that it has written. */
  async end(): Promise<StagedFile[]> {
    const { file, partition } = this
    if (!file) return this.files
    await file.writer.end()
    await (await this.outputOf(file)).end()
    this.files.push({
      staged: file.staged,
      size: file.size,
      partition,
      cursor: this.cursor < 0 ? undefined : file.bounds,
    })
    this.file = undefined
    return this.files
  }

  async abort(): Promise<void> {
    await this.file?.output?.abort()
  }

  private async open(file = new OpenFile(), changes: Partition['settings'] = {}): Promise<OpenFile> {
    const { format, settings } = this.partition
    const send = (bytes: Uint8Array): Promise<void> => this.send(file, bytes)
    file.writer = (await loadFormat(format)).create(this.columns, send, {
      ...settings,
      ...changes,
      notice: this.notice,
    })
    return (this.file = file)
  }

  private async send(file: OpenFile, bytes: Uint8Array): Promise<void> {
    file.size += bytes.length
    await (await this.outputOf(file)).write(bytes)
  }

  private async outputOf(file: OpenFile): Promise<FileOutput> {
    return (file.output ??= await this.work.storage.create(this.work.staged(this.load, file.staged)))
  }
}
