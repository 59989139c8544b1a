import { nullColumn, PenstockError, say } from '@penstock/core'
import type { Batch, Column, ColumnSchema, Localized, Receipt, TableLoad, TaskWriter } from '@penstock/core'
import { pickRows } from '@penstock/formats/columnar/rows'
import type { TableHost } from './host.ts'
import { keepRows } from './kept-rows.ts'
import { confirmClaim } from './lock.ts'
import { changedMeanwhile } from './manifest-of-load.ts'
import { PartitionWriter } from './partition-writer.ts'
import { inPartitionOrder, Partitioner } from './partitioner.ts'
import type { Readers } from './readers.ts'
import { writeText } from './small-files.ts'
import { Spill } from './spill.ts'
import { recordName, signatureOf, type StagedFile, type TaskRecord } from './staged-tasks.ts'
import { storedColumns } from './table-file.ts'
import type { WorkFolder } from './work-folder.ts'

/** The first partitions that a task meets are written as their rows come. The rows of all others wait in the spill. */
const OPEN_PARTITIONS = 4
/** For the row groups of all open partitions, when there are several. */
const MOST_BUFFERED_BYTES = 24 << 20
/** Ending a small file is mostly waiting for the store, so the next need not wait too. */
const MOST_ENDING = 6

export class FileTaskWriter implements TaskWriter {
  private readonly host: TableHost
  private readonly readers: Readers
  private readonly work: WorkFolder
  private readonly load: TableLoad
  private readonly task: number
  private readonly stored: readonly ColumnSchema[]
  private readonly keys: readonly ColumnSchema[]
  private readonly partitioner: Partitioner
  private readonly spill = new Spill()
  private readonly writers = new Map<number, PartitionWriter>()
  private readonly ending: { writer: PartitionWriter; ended: Promise<StagedFile[]> }[] = []
  private readonly files: StagedFile[] = []
  private kept: string | undefined

  constructor(host: TableHost, readers: Readers, work: WorkFolder, load: TableLoad, task: number) {
    const { columns, partitionKeys = [] } = load.target
    this.host = host
    this.readers = readers
    this.work = work
    this.load = load
    this.task = task
    this.stored = storedColumns(load.target)
    this.keys = partitionKeys.map((key) => columns.find(({ name }) => name === key)!)
    this.partitioner = new Partitioner(partitionKeys)
  }

  async begin(): Promise<void> {
    await confirmClaim(this.work, this.load)
    await this.work.storage.remove(this.recordPath)
  }

  async write(batches: AsyncIterable<Batch> | Iterable<Batch>): Promise<void> {
    const places = new Map(this.load.columns.map((name, place) => [name, place]))
    for await (const { length, columns } of batches) {
      const columnOf = ({ name, type }: ColumnSchema): Column =>
        columns[places.get(name) ?? -1] ?? nullColumn(type, length)
      const batch = { length, columns: this.stored.map(columnOf) }
      if (this.keys.length === 0) await (await this.writerOf(0)).write(batch)
      else await this.spread(this.partitioner.idsOf(length, this.keys.map(columnOf)), batch)
    }
  }

  remove(): Promise<void> {
    return Promise.reject(
      new PenstockError('invalid', say('Rows cannot be removed from files.', '无法从文件中删除行。')),
    )
  }

  async finish(receipt: Receipt): Promise<void> {
    for await (const [partition, batch] of this.spill.drain()) {
      if (!this.writers.has(partition)) await this.endWriters(MOST_ENDING)
      await (await this.writerOf(partition)).write(batch)
    }
    await this.endWriters(0)
    const { files } = this
    const record: TaskRecord = { signature: signatureOf(this.load), receipt, files, kept: this.kept }
    await writeText(this.work.storage, this.recordPath, JSON.stringify(record))
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.ending.map(({ ended }) => ended))
    const writers = [...this.writers.values(), ...this.ending.map(({ writer }) => writer)]
    await Promise.all([this.spill.close(), ...writers.map((writer) => writer.abort())])
  }

  private get recordPath(): string {
    return this.work.staged(this.load, recordName(this.task))
  }

  /** Waits until only `most` are still ending, or for all if they hold much. */
  private async endWriters(most: number): Promise<void> {
    const { writers, ending } = this
    const areSmall = writers
      .values()
      .every(({ bufferedBytes }) => bufferedBytes < MOST_BUFFERED_BYTES / MOST_ENDING / 2)
    for (const writer of writers.values()) {
      ending.push({ writer, ended: writer.end() })
      ending.at(-1)!.ended.catch(() => {})
    }
    writers.clear()
    while (ending.length > (areSmall ? most : 0)) {
      for (const file of await ending[0]!.ended) this.files.push(file)
      ending.shift()
    }
  }

  private async spread(ids: Int32Array, batch: Batch): Promise<void> {
    const groups = ids.map((id) => Math.min(id, OPEN_PARTITIONS))
    const order = inPartitionOrder(groups)
    for (let group = 0, start = 0, end = 0; start < order.length; group++, start = end) {
      while (end < order.length && groups[order[end]!] === group) end++
      if (end === start) continue
      const rows = order.subarray(start, end)
      const own = rows.length === batch.length ? batch : pickRows(batch, rows)
      const ownIds = (): Int32Array => rows.map((row) => ids[row]!)
      await (group < OPEN_PARTITIONS ? (await this.writerOf(group)).write(own) : this.spill.add(ownIds(), own))
    }
    const writers = [...this.writers.values()].sort((a, b) => b.bufferedBytes - a.bufferedBytes)
    const buffered = writers.reduce((sum, { bufferedBytes }) => sum + bufferedBytes, 0)
    if (writers.length > 1 && buffered > MOST_BUFFERED_BYTES) await writers[0]!.flush()
  }

  private async writerOf(partition: number): Promise<PartitionWriter> {
    const known = this.writers.get(partition)
    if (known) return known
    const { host, work, load } = this
    const notice = ({ en, zh }: Localized): void => host.notice?.(say(`${load.table}: ${en}`, `${load.table}：${zh}`))
    const place = await host.partitionFor(load, this.partitioner.valuesOf(partition))
    const writer = new PartitionWriter(work, load, place, notice)
    this.writers.set(partition, writer)
    if (load.target.files?.single && load.mode === 'append' && !load.create) {
      const [file] = (await host.scan(load.target, () => true)).files
      if (!file) throw changedMeanwhile(load.table)
      await keepRows(file, load.target, this.readers, writer, host.mayRewrite?.(load.target) === true)
      this.kept = file.version
    }
    return writer
  }
}
