import { nodeName, type Localized, type LogLevel, type RunEvent, type TableReport } from '@penstock/core'
import { Counts } from '../graph/counts.ts'
import { schemaOf, type Unit } from '../plan/units.ts'

const FLUSH_MILLISECONDS = 200

/** Keeps each table's report, and tells the host of changes a few times a second. */
export class Progress {
  private readonly emit: (event: RunEvent) => void
  private readonly reports = new Map<string, TableReport>()
  private readonly started = new Map<string, number>()
  private readonly changed = new Set<string>()
  /** The names of the tables that go to several sinks. */
  private fannedOut = new Set<string>()
  private counts: Counts | undefined
  private hasNewCounts = false
  private timer: NodeJS.Timeout | undefined

  constructor(emit: (event: RunEvent) => void) {
    this.emit = emit
  }

  get tables(): TableReport[] {
    return [...this.reports.values()]
  }

  log(level: LogLevel, message: Localized): void {
    this.emit({ kind: 'log', time: Date.now(), level, message })
  }

  /** Logs a line that starts with the table's name and, if it has several, its sink's. */
  logTable(unit: Unit, level: LogLevel, { en, zh }: Localized): void {
    const table = unit.shard?.value ?? unit.name
    const name = this.fannedOut.has(unit.name) ? `${table} → ${nodeName(unit.into.node)}` : table
    this.log(level, { en: `${name}: ${en}`, zh: `${name}：${zh}` })
  }

  /** For a plan's rows by port. It takes the place of any earlier plan's. */
  newCounts(): Counts {
    return (this.counts = new Counts(() => {
      this.hasNewCounts = true
      this.flushSoon()
    }))
  }

  list(units: readonly Unit[]): void {
    const lastSinks = new Map(units.map(({ name, into }) => [name, into.node]))
    this.fannedOut = new Set(
      units.filter(({ name, into }) => lastSinks.get(name) !== into.node).map(({ name }) => name),
    )
    for (const [index, unit] of units.entries()) {
      const { name, shard, table, cursor, targetName: target } = unit
      const estimatedRows = table.filter || (cursor && unit.existing) ? undefined : schemaOf(unit)?.estimatedRows
      const counts = { read: 0, written: 0, rejected: 0, zeroDates: 0, seconds: 0 }
      this.reports.set(unit.key, {
        index,
        name,
        shard: shard?.value,
        target,
        sink: unit.into.node.id,
        status: 'waiting',
        estimatedRows,
        ...counts,
      })
      this.changed.add(unit.key)
    }
    this.flush()
  }

  of(unit: Unit): TableReport {
    return this.reports.get(unit.key)!
  }

  update(unit: Unit, change: Partial<TableReport>): void {
    const id = unit.key
    if (!this.started.has(id)) this.started.set(id, performance.now())
    const seconds = Math.round(performance.now() - this.started.get(id)!) / 1000
    this.reports.set(id, { ...this.of(unit), seconds, ...change })
    this.changed.add(id)
    this.flushSoon()
  }

  flush(): void {
    clearTimeout(this.timer)
    this.timer = undefined
    if (this.changed.size > 0)
      this.emit({ kind: 'progress', tables: [...this.changed].map((key) => this.reports.get(key)!) })
    this.changed.clear()
    if (this.hasNewCounts) this.emit({ kind: 'flow', ports: this.counts!.all })
    this.hasNewCounts = false
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => this.flush(), FLUSH_MILLISECONDS)
  }
}
