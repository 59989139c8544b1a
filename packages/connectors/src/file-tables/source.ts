import { isDeepStrictEqual } from 'node:util'
import { PenstockError, rowsWhere, say, takeRows, toProblem } from '@penstock/core'
import type { Batch, InventoryEntry, OpenRelation, ReadRequest, Relation, Source, SplitRequest } from '@penstock/core'
import { FORMATS } from '@penstock/formats'
import { committedFiles } from './committed-files.ts'
import { greatestRows } from './greatest-rows.ts'
import type { DataFile, PartitionTest, TableHost } from './host.ts'
import { Readers } from './readers.ts'
import { ownClock } from './scanning.ts'
import { Selection, type Piece } from './selection.ts'
import { splitFiles } from './splits.ts'
import { storedColumns, TableFile } from './table-file.ts'

type Host = Pick<TableHost, 'storageOf' | 'scan' | 'nameOf'>

/** For files that do not count their rows. */
const USUAL_BYTES_PER_VALUE = 10
/** Opening a file is a few round trips, which need not wait for the rows of the one before. */
const FILES_OPENED_AHEAD = 3

export class FileSource implements Source {
  readonly readers: Readers
  private readonly host: Host
  private readonly signal: AbortSignal

  constructor(host: Host, signal: AbortSignal, readers = new Readers(host)) {
    this.host = host
    this.signal = signal
    this.readers = readers
  }

  async estimateRows(relation: Relation): Promise<number> {
    const files = await this.filesOf(relation)
    const bytes = files.reduce((sum, { size }) => sum + size, 0)
    const [largest] = files.toSorted((a, b) => b.size - a.size)
    const columns = storedColumns(relation.schema)
    const parts = largest && FORMATS[largest.format].typed ? (await this.readers.open(largest, columns)).parts : []
    const rows = parts.reduce((sum, part) => sum + (part.rows ?? 0), 0)
    return Math.round(rows > 0 ? (bytes * rows) / largest!.size : bytes / USUAL_BYTES_PER_VALUE / (columns.length || 1))
  }

  async open(relation: Relation, { count }: SplitRequest): Promise<OpenRelation> {
    const columns = storedColumns(relation.schema)
    const splits = await splitFiles(await this.filesOf(relation), count, (file) => this.readers.open(file, columns))
    return { splits, stable: true, close: () => Promise.resolve() }
  }

  async *read(request: ReadRequest): AsyncGenerator<Batch> {
    const { relation, split, limit = Infinity, descendingBy } = request
    const selection = new Selection(request)
    const all =
      (split?.pieces as readonly Piece[] | undefined) ??
      (await this.filesOf(relation, selection.wantsPartition)).map((file): Piece => ({ file }))
    const pieces = all.filter(({ file }) => selection.wantsFile(file))
    const open = (file: DataFile): Promise<TableFile> => TableFile.open(file, relation.schema, this.readers)
    if (limit === 0) return
    if (descendingBy !== undefined) {
      const rows = await greatestRows(pieces, selection, limit, open)
      if (rows) yield rows
      return
    }
    let left = limit
    const ahead: Promise<TableFile>[] = []
    for (const [i, { file, parts }] of pieces.entries()) {
      const opening = ahead.shift() ?? open(file)
      for (const next of pieces.slice(i + 1 + ahead.length, limit === Infinity ? i + 1 + FILES_OPENED_AHEAD : 0)) {
        // An open workbook holds all its shared text.
        if (next.file.format === 'excel') break
        ahead.push(open(next.file))
        ahead.at(-1)!.catch(() => {})
      }
      const opened = await opening
      for await (const batch of selection.rowsOf(opened, selection.partsOf(opened, parts))) {
        if (this.signal.aborted) throw PenstockError.from(toProblem(new DOMException('', 'AbortError')))
        yield batch.length <= left
          ? batch
          : takeRows(
              batch,
              rowsWhere(left, () => true),
            )
        left -= batch.length
        if (left <= 0) return
      }
    }
  }

  async inventory(relation: Relation): Promise<InventoryEntry[]> {
    return (await this.filesOf(relation)).map((file) => ({ name: this.nameOf(file), version: file.version }))
  }

  readonly now = ownClock

  private nameOf(file: DataFile): string {
    return this.host.nameOf?.(file) ?? file.path
  }

  private async filesOf(relation: Relation, wanted: PartitionTest = () => true): Promise<DataFile[]> {
    const { schema, onlyFiles } = relation
    if (relation.filter ?? relation.query)
      throw new PenstockError('invalid', say('Files cannot be filtered by SQL.', '文件不支持 SQL 过滤条件。'))
    const { files, creates } = await committedFiles(this.host, () => this.host.scan(schema, wanted))
    const names = schema.columns.map(({ name }) => name)
    // Such a description comes from a catalog, which learns of the new table last.
    if (files.some(({ match }) => match !== 'every-name') && creates.some((list) => !isDeepStrictEqual(list, names))) {
      throw new PenstockError(
        'transient',
        say(`"${schema.name}" is being recreated.`, `“${schema.name}”正在重建。`),
        say('Let the job that writes it finish, or run that job again.', '请等待写入它的作业完成，或重新运行该作业。'),
      )
    }
    const only = onlyFiles && new Set(onlyFiles)
    return files.filter((file) => !only || only.has(this.nameOf(file)))
  }
}
