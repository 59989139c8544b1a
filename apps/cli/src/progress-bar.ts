import { formatCount, type RunEvent, type TableReport } from '@penstock/core'

const BAR_WIDTH = 24
const CLEAR_LINE = '\r\u001B[K'

/** Text from a database must not be able to move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD')
}

/** Prints a run's log and, on a terminal, keeps a bar below it. */
export class ProgressBar {
  private readonly stream: NodeJS.WriteStream
  private readonly tables: TableReport[] = []
  private readonly start = performance.now()

  constructor(stream: NodeJS.WriteStream) {
    this.stream = stream
  }

  show(event: RunEvent): void {
    if (event.kind === 'progress') for (const table of event.tables) this.tables[table.index] = table
    const label = event.kind === 'log' && { info: '', warn: 'note: ', error: 'error: ' }[event.level]
    const line = event.kind === 'log' ? `${label}${printable(event.message.en)}\n` : ''
    if (this.stream.isTTY) this.stream.write(CLEAR_LINE + line + this.bar())
    else if (line) this.stream.write(line)
  }

  clear(): void {
    if (this.stream.isTTY) this.stream.write(CLEAR_LINE)
  }

  private bar(): string {
    if (this.tables.length === 0) return ''
    let [read, progress, expected, ended] = [0, 0, 0, 0]
    for (const { status, read: rows, estimatedRows = 0 } of this.tables) {
      const isOpen = status === 'waiting' || status === 'running'
      const size = Math.max(isOpen ? estimatedRows : 0, rows, 1)
      read += rows
      expected += size
      progress += isOpen ? Math.min(rows, size * 0.99) : size
      if (!isOpen && status !== 'committing') ended++
    }
    const share = progress / expected
    const filled = Math.floor(share * BAR_WIDTH)
    const rate = Math.round(read / ((performance.now() - this.start) / 1000))
    const text = `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${Math.floor(share * 100)}%  ${formatCount(read)} rows  ${formatCount(rate)}/s  ${ended}/${this.tables.length} tables`
    return text.slice(0, (this.stream.columns || 80) - 1)
  }
}
