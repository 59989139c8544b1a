import type { Batch, ReadRequest, Relation, Source } from '@penstock/core'
import type { Derived, Table, Transformer } from '@penstock/transforms'
import type { Counts, Trace } from './counts.ts'
import { derivedSource, type Supplier } from './derived-source.ts'
import { inputTables, isLeaf, tablesBehind, type Leaf } from './flow.ts'
import { isProbe, overriding, shared, withOneBound, type SharedSource } from './shared-source.ts'

/** Counts what is read, and adds the table's own query and filter to whatever is asked. */
function leafSource(leaf: Leaf, counts: Counts): Source {
  const { source } = leaf.part.from
  const { query, filter } = leaf.part.table
  const own = (relation: Relation): Relation => ({ ...relation, query, filter })
  async function* counted(request: ReadRequest): AsyncGenerator<Batch> {
    const tally = counts.begin(leaf, request.split, request.relation.onlyFiles)
    for await (const batch of source.read(request)) {
      counts.add(tally, batch.length, batch.unreadable?.size)
      yield batch
    }
  }
  return overriding(source, {
    estimateRows: (relation) => source.estimateRows(own(relation)),
    async open(relation, request) {
      const opened = await source.open(own(relation), request)
      counts.resplit(leaf, opened.splits)
      return opened
    },
    read(asked) {
      const request = { ...asked, relation: own(asked.relation) }
      return isProbe(request) ? source.read(request) : counted(request)
    },
    ...(source.latestByDevice && {
      latestByDevice: (relation, through) => source.latestByDevice!(own(relation), through),
    }),
  })
}

/** The sources of the tables that reach a job's sinks. One that is needed in two places is made once. */
export class Streams implements Supplier {
  readonly transformer: () => Promise<Transformer>
  readonly counts: Counts
  readonly signal: AbortSignal
  readonly notice: Supplier['notice']
  /** By table, how many tables and sinks take it directly. */
  private readonly takers = new Map<Table, number>()
  /** And how many of the sinks' tables that are still to be loaded need it, however far on. */
  private readonly needs = new Map<Table, number>()
  private readonly sources = new Map<Table, Source>()
  private readonly shares = new Map<Table, SharedSource>()

  /** `wanted` has a table once for each sink that takes it. */
  constructor(
    wanted: readonly Table[],
    { transformer, counts, signal, notice }: Omit<Supplier, 'supplies' | 'sourceOf'>,
  ) {
    this.transformer = transformer
    this.counts = counts
    this.signal = signal
    this.notice = notice
    const add = (to: Map<Table, number>, tables: Iterable<Table>): void => {
      for (const table of tables) to.set(table, (to.get(table) ?? 0) + 1)
    }
    add(this.takers, [...wanted, ...[...tablesBehind(wanted)].flatMap(inputTables)])
    for (const table of wanted) add(this.needs, tablesBehind([table]))
  }

  isShared(table: Table): boolean {
    return this.takers.get(table)! > 1
  }

  supplies(table: Table): boolean {
    return isLeaf(table) || this.isShared(table)
  }

  sourceOf(table: Table): Source {
    const source = this.sources.get(table) ?? this.make(table)
    this.sources.set(table, source)
    return source
  }

  traceOf(table: Table): Trace {
    const tables = [...tablesBehind([table])]
    return {
      isShared: tables.some((each) => this.isShared(each)),
      readings: () => this.counts.readingsOf(tables),
      absorb: (readings) => this.counts.absorb(tables, readings),
    }
  }

  /** One sink is done with this table. */
  async release(wanted: Table): Promise<void> {
    for (const table of tablesBehind([wanted])) {
      this.needs.set(table, this.needs.get(table)! - 1)
      if (this.needs.get(table) === 0) await this.shares.get(table)?.close()
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.shares.values()].map((share) => share.close()))
  }

  private make(table: Table): Source {
    let source = isLeaf(table) ? leafSource(table, this.counts) : derivedSource(table as Derived, this)
    if (isLeaf(table) && this.needs.get(table)! > 1) source = withOneBound(source)
    if (!this.isShared(table)) return source
    const share = shared(
      source,
      table.schema.columns.map(({ name }) => name),
    )
    this.shares.set(table, share)
    return share.source
  }
}
