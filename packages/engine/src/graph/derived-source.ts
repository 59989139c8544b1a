// A table that transforms make, as a source like any other. So loading, resuming and comparing know nothing of them.
import {
  formatCount,
  nullColumn,
  say,
  type Batch,
  type Localized,
  type Range,
  type ReadRequest,
  type Source,
} from '@penstock/core'
import type { Derived, ReadHost, Table, Transformer } from '@penstock/transforms'
import type { Counts, Tally } from './counts.ts'
import { FailureBox, splitFailures } from './failures.ts'
import { makerOf } from './flow.ts'
import { isProbe, WHOLE } from './shared-source.ts'

export interface Supplier {
  readonly transformer: () => Promise<Transformer>
  readonly counts: Counts
  readonly signal: AbortSignal
  readonly notice: (message: Localized) => void
  /** Whether the table has a source of its own. Those between are made on the way. */
  supplies(table: Table): boolean
  sourceOf(table: Table): Source
}

interface Nulled {
  readonly node: string
  readonly column: string
  readonly count: number
}

function nulledNotice({ node, column, count }: Nulled): Localized {
  return say(
    `The step "${node}" read all-zero dates in "${column}" as NULL: ${formatCount(count)}.`,
    `步骤“${node}”把“${column}”中的 ${formatCount(count)} 个全零日期当作 NULL 读取。`,
  )
}

export function derivedSource(table: Derived, supplier: Supplier): Source {
  const { counts } = supplier
  const isMadeHere = (each: Table): each is Derived => each === table || !supplier.supplies(each)
  /** From this table back along first inputs, to the `driver` whose rows it follows. */
  const chain: Derived[] = []
  let driver: Table = table
  for (; isMadeHere(driver); driver = driver.inputs[0]!) chain.push(driver)
  const made = new Set([table])
  for (const each of made) for (const input of each.inputs) if (isMadeHere(input)) made.add(input)
  const inner = supplier.sourceOf(driver)
  const relation = { schema: driver.schema }

  function nameInDriver(column: string): string {
    const name = chain.reduce((name: string | undefined, step) => name && step.carried.get(name), column)
    if (name === undefined) throw new Error(`"${column}" does not come from the source unchanged`)
    return name
  }
  const rangesInDriver = (where?: readonly Range[]): Range[] | undefined =>
    where?.map((range) => ({ ...range, column: nameInDriver(range.column) }))

  async function* read(request: ReadRequest): AsyncGenerator<Batch> {
    const { columns, split, snapshot, descendingBy, limit } = request
    const { onlyFiles } = request.relation
    const where = rangesInDriver(request.where)
    // A bound is the source's own greatest cursor, whichever rows then get through.
    if (isProbe(request)) {
      const names = { columns: columns.map(nameInDriver), descendingBy: nameInDriver(descendingBy!) }
      return yield* inner.read({ relation, where, limit, ...names })
    }
    const tallies = new Map<Derived, Tally>([...made].map((each) => [each, counts.begin(each, split, onlyFiles)]))
    const box = new FailureBox()
    const nulled = new Map<string, Nulled>()
    const left = new AbortController()
    const host: ReadHost = {
      supplies: (each) => !isMadeHere(each),
      async *rowsOf(input, wanted, isFirst) {
        const part = isFirst && { relation: { ...relation, onlyFiles }, where, split, snapshot }
        const batches = supplier.sourceOf(input).read({ relation: { schema: input.schema }, columns: wanted, ...part })
        for await (const batch of batches) {
          const [rows, failures] = splitFailures(batch, wanted, makerOf(input))
          for (const failure of failures) box.add(failure)
          await box.emptied()
          host.signal.throwIfAborted()
          if (rows.length > 0) yield rows
        }
      },
      count: (each, rows) => counts.add(tallies.get(each), rows),
      fail(failure) {
        const maker = [...made].find(({ node }) => node === failure.node)
        counts.add(maker && tallies.get(maker), 0, 1)
        box.add(failure)
      },
      nulled(node, column, count) {
        const key = JSON.stringify([node, column])
        nulled.set(key, { node, column, count: count + (nulled.get(key)?.count ?? 0) })
      },
      signal: AbortSignal.any([supplier.signal, left.signal]),
    }
    const types = new Map(table.schema.columns.map(({ name, type }) => [name, type]))
    const empty = { length: 0, columns: columns.map((name) => nullColumn(types.get(name)!, 0)) }
    try {
      yield* box.mergedWith((await supplier.transformer()).read(table, columns, host), empty)
      for (const each of nulled.values()) supplier.notice(nulledNotice(each))
    } finally {
      left.abort()
    }
  }

  const isRowWise = chain.every(({ rowWise }) => rowWise)
  return {
    estimateRows: async () => (isRowWise ? inner.estimateRows(relation) : undefined),
    async open({ onlyFiles }, request) {
      const opened = isRowWise ? await inner.open({ ...relation, onlyFiles }, request) : WHOLE
      for (const each of made) counts.resplit(each, opened.splits)
      return opened
    },
    read,
    now: () => inner.now(),
    ...(inner.latestByDevice && { latestByDevice: (_, through) => inner.latestByDevice!(relation, through) }),
    ...(inner.inventory && { inventory: () => inner.inventory!(relation) }),
  }
}
