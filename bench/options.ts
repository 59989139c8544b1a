import { Argument, Command, InvalidArgumentError, Option } from 'commander'
import { SCENARIOS } from './scenarios.ts'
import { SHAPES, type ShapeName } from './shapes.ts'
import { TOOLS, type ToolName } from './tools/index.ts'
import { ROUTES, type Route } from './work.ts'

export interface BenchOptions {
  /** A route, or a scenario. */
  readonly route: string
  readonly shape: ShapeName
  readonly rows: number
  readonly repeats: number
  readonly tools: readonly ToolName[]
}

const WORK = { ...ROUTES, ...SCENARIOS }
const MULTIPLIERS: Readonly<Record<string, number>> = { '': 1, k: 1e3, m: 1e6 }

function count(text: string): number {
  const match = /^([1-9]\d*)([km]?)$/.exec(text.toLowerCase().replace(/[,_]/g, ''))
  if (!match) throw new InvalidArgumentError('Give a count such as 3, 1000 or 10M.')
  return Number(match[1]) * MULTIPLIERS[match[2]!]!
}

function toolNames(text: string): string[] {
  const names = [...new Set(text.split(','))]
  if (names.every((name) => Object.hasOwn(TOOLS, name))) return names
  throw new InvalidArgumentError(`Choose from ${Object.keys(TOOLS).join(', ')}.`)
}

export function parseOptions(): BenchOptions {
  const command = new Command('npm run bench --')
    .description('Times Penstock beside the native clients and other tools, on real servers.')
    .addArgument(new Argument('[route]').choices(Object.keys(WORK)).default('mysql-postgres'))
    .addOption(
      new Option('--shape <shape>', 'the kind of table (default: orders, or a route’s own)').choices(
        Object.keys(SHAPES),
      ),
    )
    .option(
      '--rows <count>',
      'rows in each table (default: 1M; 100 for many-tables, 3M for join, 10M for incremental)',
      count,
    )
    .option('--repeats <count>', 'runs of each tool', count, 3)
    .option('--tools <a,b>', 'the tools to time', toolNames, Object.keys(TOOLS))
    .parse()
  const route = command.processedArgs[0] as keyof typeof WORK
  const options = command.opts<Omit<BenchOptions, 'route' | 'rows' | 'shape'> & Partial<BenchOptions>>()
  const { rows, shape }: Pick<Route, 'rows' | 'shape'> = WORK[route]
  if (shape && options.shape?.startsWith('sensors') === false) command.error('error: this route takes a sensors shape.')
  return { ...options, route, rows: options.rows ?? rows, shape: options.shape ?? shape ?? 'orders' }
}
