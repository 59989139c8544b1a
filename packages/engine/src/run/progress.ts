import type { Localized, LogLevel, RunEvent, TableReport } from '@penstock/core'
import type { Unit } from '../plan/units.ts'

const FLUSH_MILLISECONDS = 200

/** Keeps each table's report, and tells the host of changes a few times a second. */
export class Progress {
  private readonly emit: (event: RunEvent) => void
  private readonly reports = new Map<string, TableReport>()
  private readonly started = new Map<string, number>()
  private readonly changed = new Set<string>()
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

  /** Logs a line that starts with the table's name. */
  logTable({ table: { name } }: Unit, level: LogLevel, { en, zh }: Localized): void {
    this.log(level, { en: `${name}: ${en}`, zh: `${name}：${zh}` })
  }

  list(units: readonly Unit[]): void {
    for (const [index, { key, table, targetName, source }] of units.entries()) {
      const estimatedRows = 'columns' in source && !table.filter ? source.estimatedRows : undefined
      const counts = { read: 0, written: 0, rejected: 0, zeroDates: 0, seconds: 0 }
      this.reports.set(key, {
        index,
        name: table.name,
        target: targetName,
        status: 'waiting',
        estimatedRows,
        ...counts,
      })
      this.changed.add(key)
    }
    this.flush()
  }

  of(unit: Unit): TableReport {
    return this.reports.get(unit.key)!
  }

  update(unit: Unit, change: Partial<TableReport>): void {
    const { key } = unit
    if (!this.started.has(key)) this.started.set(key, performance.now())
    const seconds = Math.round(performance.now() - this.started.get(key)!) / 1000
    this.reports.set(key, { ...this.of(unit), seconds, ...change })
    this.changed.add(key)
    this.timer ??= setTimeout(() => this.flush(), FLUSH_MILLISECONDS)
  }

  flush(): void {
    clearTimeout(this.timer)
    this.timer = undefined
    if (this.changed.size > 0)
      this.emit({ kind: 'progress', tables: [...this.changed].map((key) => this.reports.get(key)!) })
    this.changed.clear()
  }
}
