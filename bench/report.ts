import { availableParallelism, cpus, totalmem } from 'node:os'
import type { ScratchDatabase, ScratchHive } from '@penstock/testing'
import type { BenchOptions } from './options.ts'
import type { Measurement } from './work.ts'

export interface Result<Name extends string = string> {
  readonly tool: Name
  readonly runs: Measurement[]
  note?: string
  /** Why it has no figures. */
  problem?: { readonly kind: 'not run' | 'unavailable' | 'failed'; readonly reason: string }
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2
}

const middle = ({ runs }: Result, figure: keyof Measurement): number => median(runs.map((run) => run[figure] ?? 0))
const whole = (value: number): string => Math.round(value).toLocaleString('en')

export async function serverVersion({ sql, connection }: ScratchDatabase | ScratchHive): Promise<string> {
  const version = /\d+(\.\d+)+/.exec((await sql('select version()'))[0]![0]!)![0]
  return `${{ mysql: 'MariaDB', postgres: 'Postgres', hive: 'Hive' }[connection.connector]} ${version}`
}

/** Markdown, ready for docs/performance.md. Rates are given where `tables` says how many tables each run copied. */
export function formatReport(
  options: BenchOptions,
  servers: readonly string[],
  results: readonly Result[],
  tables = 0,
): string {
  const { route, shape, rows, repeats } = options
  const finished = results.filter(({ problem }) => !problem)
  const floor = finished.find(({ tool }) => tool === 'floor')
  const figures = finished.map((result) => {
    const seconds = middle(result, 'seconds')
    const times = result.runs.map((run) => run.seconds)
    return [
      result.note ? `${result.tool} (${result.note})` : result.tool,
      seconds.toFixed(2),
      `${Math.min(...times).toFixed(2)} to ${Math.max(...times).toFixed(2)}`,
      floor ? `${(seconds / middle(floor, 'seconds')).toFixed(2)}x` : '',
      tables > 0 ? whole((rows * tables) / seconds) : '',
      middle(result, 'cpuSeconds').toFixed(2),
      whole(middle(result, 'peakMegabytes')),
      middle(result, 'megabytes') ? middle(result, 'megabytes').toFixed(2) : '',
      middle(result, 'ofPyarrow') ? `${middle(result, 'ofPyarrow').toFixed(2)}x` : '',
    ]
  })
  const headings = [
    'Tool',
    'Wall s',
    'Range',
    'Of floor',
    'Rows a second',
    'CPU s',
    'Peak MB',
    'Files MB',
    'Of pyarrow’s ORC',
  ]
  const isUsed = (_: string, index: number): boolean => index === 0 || figures.some((cells) => cells[index])
  const grid = [headings, headings.map(() => '---'), ...figures].map((cells) => cells.filter(isUsed))
  const widths = grid[0]!.map((_, index) => Math.max(...grid.map((cells) => cells[index]!.length)))
  return [
    `${route}, shape ${shape}, ${tables > 1 ? `${tables} tables of ` : ''}${whole(rows)} rows, median of ${repeats}.`,
    `${availableParallelism()} cores (${cpus()[0]?.model}, ${process.arch}), ${whole(totalmem() / 2 ** 30)} GB${servers.map((server) => `; ${server}`).join('')}.`,
    '',
    ...grid.map((cells) => `| ${cells.map((cell, index) => cell.padEnd(widths[index]!)).join(' | ')} |`),
    '',
    ...results.flatMap(({ tool, problem }) => (problem ? `- ${tool}, ${problem.kind}: ${problem.reason}` : [])),
  ].join('\n')
}
