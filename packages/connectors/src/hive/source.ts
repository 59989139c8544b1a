// Reads a table from its files where that gives what Hive would, and anything else through HiveServer2.
import { posix } from 'node:path'
import { hasCode, PenstockError, say } from '@penstock/core'
import type {
  Batch,
  ConnectorContext,
  OpenRelation,
  ReadRequest,
  Relation,
  Source,
  SplitRequest,
  TableSchema,
} from '@penstock/core'
import type { DataFile, PartitionTest, Scan } from '../file-tables/host.ts'
import { FileSource } from '../file-tables/source.ts'
import { storedColumns } from '../file-tables/table-file.ts'
import type { Piece } from '../file-tables/selection.ts'
import { ForeignTimes } from './foreign-times.ts'
import type { HiveHost } from './host.ts'
import { withoutPadding } from './padding.ts'
import { readFromServer, serverClock } from './server-source.ts'
import type { HiveServer } from './server.ts'
import { detailsOf } from './table.ts'

const WHOLE: OpenRelation = { splits: [{}], stable: false, close: async () => {} }
/** Hadoop's codecs that wrap their blocks in a framing of their own, or that we lack. */
const HADOOP_COMPRESSED = /\.(?:snappy|lz4|bz2|lzo|lzo_deflate)$/

function beyondUs(en: string, zh: string): PenstockError {
  return new PenstockError('invalid', say(en, zh))
}

export class HiveSource implements Source {
  readonly files: FileSource
  private readonly server: HiveServer
  private readonly host: HiveHost
  private readonly context: ConnectorContext
  private readonly foreignTimes: ForeignTimes
  private readonly leftToServer = new Set<string>()

  constructor(server: HiveServer, host: HiveHost, context: ConnectorContext) {
    this.server = server
    this.host = host
    this.context = context
    this.files = new FileSource(
      {
        storageOf: (store, stoppable) => host.storageOf(store, stoppable),
        scan: (table, wanted) => this.scan(table, wanted),
      },
      context.signal,
    )
    this.foreignTimes = new ForeignTimes(server, this.files.readers)
  }

  async estimateRows(relation: Relation): Promise<number | undefined> {
    return (await this.fromFiles(relation, () => this.files.estimateRows(relation))) ?? relation.schema.estimatedRows
  }

  async open(relation: Relation, request: SplitRequest): Promise<OpenRelation> {
    const opened = await this.fromFiles(relation, async () => {
      const found = await this.files.open(relation, request)
      // Once tasks have their files there is no way back, and a NameNode may answer where its DataNodes do not.
      const pieces = found.splits.flatMap((split) => split.pieces as readonly Piece[])
      const sample = pieces.find(({ file }) => file.size > 0)?.file
      if (sample) await this.files.readers.open(sample, storedColumns(relation.schema))
      return found
    })
    return opened ?? WHOLE
  }

  async *read(request: ReadRequest): AsyncGenerator<Batch> {
    for await (const batch of this.padded(request)) yield withoutPadding(batch)
  }

  now(): Promise<{ instant: string; wallClock: string }> {
    return serverClock(this.server)
  }

  private async *padded(request: ReadRequest): AsyncGenerator<Batch> {
    if (request.split?.pieces) return yield* this.files.read(request)
    const batches = this.files.read(request)
    try {
      const first = await this.fromFiles(request.relation, () => batches.next())
      if (!first) return yield* readFromServer(this.server, request)
      if (first.done) return
      yield first.value
      yield* batches
    } finally {
      await batches.return(undefined)
    }
  }

  /** Undefined if HiveServer2 has to do the reading. */
  private async fromFiles<Result>(
    { schema, query, filter }: Relation,
    work: () => Promise<Result>,
  ): Promise<Result | undefined> {
    const layout = detailsOf(schema)?.layout
    if (query || filter || !layout || this.leftToServer.has(schema.name)) return undefined
    try {
      return await work()
    } catch (error) {
      // Hive would read damaged text too, with its bad bytes replaced.
      const isBeyondUs = hasCode(error, 'bad-file') && layout.format !== 'text'
      if (!isBeyondUs && !hasCode(error, 'invalid', 'denied', 'unreachable', 'login', 'tls', 'not-found', 'server'))
        throw error
      // The fault may be HiveServer2's own.
      await this.server.use((session) => session.server())
      if (!this.leftToServer.has(schema.name)) this.tellWhy(schema, error)
      this.leftToServer.add(schema.name)
      return undefined
    }
  }

  private tellWhy({ name }: TableSchema, { problem }: PenstockError): void {
    const { message, remedy = say('', '') } = problem
    this.context.notice(
      say(
        `${name}: read through HiveServer2, which is slower than its files. ${message.en} ${remedy.en}`.trim(),
        `${name}：将通过 HiveServer2 读取，速度比直接读文件慢。${message.zh}${remedy.zh}`,
      ),
    )
  }

  private async scan(table: TableSchema, wanted: PartitionTest): Promise<Scan> {
    await this.host.sameStore.confirm(detailsOf(table)!.url, 'read')
    const scan = await this.host.scan(table, wanted)
    if (!scan.isUniform)
      throw beyondUs('Some partitions have an older format or older columns.', '部分分区仍使用旧的格式或字段。')
    const isFramed = ({ format, path }: DataFile): boolean => format === 'text' && HADOOP_COMPRESSED.test(path)
    const ending = posix.extname(scan.files.find(isFramed)?.path ?? '')
    if (ending) throw beyondUs(`Penstock does not unpack ${ending} files.`, `Penstock 不支持解压 ${ending} 文件。`)
    if (await this.foreignTimes.areIn(table, scan.files))
      throw beyondUs(
        'Its Parquet files hold times that Hive moves into its own zone.',
        '其 Parquet 文件中的时间需要由 Hive 换算到它所在的时区。',
      )
    return scan
  }
}
