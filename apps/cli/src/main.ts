import { resolve } from 'node:path'
import { problemText, toProblem, WRITE_MODES } from '@penstock/core'
import { defaultDataDir } from '@penstock/runtime'
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander'
import { printJson } from './execute.ts'
import { printable } from './progress-bar.ts'
import type { RunFileFlags } from './run.ts'
import { sync, type SyncFlags } from './sync.ts'

const [FAILED, BAD_USAGE] = [1, 2]

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text)
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`)
  }
}

function addVariable(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const split = text.indexOf('=')
  // Commander's own message would quote the argument, which may be a secret.
  if (split < 1) program.error('error: -i takes key=value.')
  return { ...earlier, [text.slice(0, split)]: text.slice(split + 1) }
}

const dataDirOption = (): Option =>
  new Option('--data-dir <dir>', 'where Penstock keeps its data')
    .default(defaultDataDir())
    .argParser((dir) => resolve(dir))

function withRunOptions(command: Command): Command {
  return command
    .option('--dry-run', 'show what would be created and what could be lost, and write nothing')
    .option('--start-over', 'also load the tables that an unfinished earlier run committed')
    .option('--json', 'print one report as JSON')
    .addOption(dataDirOption())
}

function exitWith(succeeded: boolean): void {
  if (!succeeded) process.exitCode = FAILED
}

const program: Command = new Command('penstock')
  .description('Moves data between databases, exactly and fast.')
  .exitOverride()
  // An argument that is quoted back may be a URL with a password in it.
  .configureOutput({ outputError: (text, write) => write(text.replace(/(:\/\/[^:/\s]*:)\S*@/g, '$1***@')) })

program
  .command('start')
  .description('start the studio: its database, the web app and a worker')
  .addOption(
    new Option('--port <port>', 'the port to listen on').env('PORT').default(3000).argParser(wholeNumber(1, 65_535)),
  )
  .option('--host <host>', 'the address to listen on', '127.0.0.1')
  .addOption(dataDirOption())
  .action(async (flags: { port: number; host: string; dataDir: string }) =>
    (await import('./studio/start.ts')).startStudio(flags),
  )

program
  .command('worker')
  .description('run jobs for a studio')
  .option('--group <name>', 'the worker group to join', 'default')
  .addOption(dataDirOption())
  .action(async (flags: { group: string; dataDir: string }) => (await import('./studio/worker.ts')).startWorker(flags))

withRunOptions(
  program
    .command('sync')
    .description('copy tables from one database to another')
    .requiredOption('--from <url>', 'such as mysql://user:${PASSWORD}@host:3306/shop')
    .requiredOption('--to <url>', 'such as postgres://user:${PASSWORD}@host:5432/warehouse?schema=shop')
    .option('--tables <names>', 'tables or views, separated by commas (default: every table)')
    .addOption(
      new Option('--mode <mode>', 'what to do with a table that exists').choices(WRITE_MODES).default('append'),
    )
    .option('--parallelism <n>', 'tasks at once, over all tables', wholeNumber(1, 64))
    .option('--split-column <column>', 'read each table that has this column in ranges of it')
    .option('--time-zone <zone>', 'for instants that become wall-clock times (default: this machine’s)')
    .option('--error-limit <rows>', 'rows that each table may reject (default: 0)', wholeNumber(0, 1_000_000)),
).action(async (flags: SyncFlags) => exitWith(await sync(flags)))

withRunOptions(
  program
    .command('run')
    .description('run a job file, in YAML or JSON')
    .argument('<file>')
    .option('-i, --variable <key=value>', 'a value for ${key} in the file; may be repeated', addVariable)
    .option('--check', 'check the file without connecting'),
).action(async (file: string, flags: RunFileFlags) => exitWith(await (await import('./run.ts')).run(file, flags)))

try {
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE
  else {
    const problem = toProblem(error)
    console.error(`error: ${printable(problemText(problem, 'en'))}`)
    if (process.argv.includes('--json')) printJson({ status: 'failed', tables: [], error: problem })
    process.exitCode = problem.code === 'invalid' ? BAD_USAGE : FAILED
  }
}
