import { resolve } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { CREATE_MODES, problemText, toProblem, WRITE_MODES } from '@penstock/core'
import { defaultDataDir } from '@penstock/runtime'
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander'
import { EXIT, printJson } from './execute.ts'
import { printable } from './progress-bar.ts'
import type { RunFileFlags } from './run.ts'
import { sync, type SyncFlags } from './sync.ts'
import { addTsFileCommands, withLongThreadFlag } from './tsfile/options.ts'
import { wholeNumber } from './whole-number.ts'

// Batches are many large buffers on a small heap, which V8 would otherwise be marking all the time.
setFlagsFromString('--no-incremental-marking')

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

function ratio(text: string): number {
  if (/^[01]?\.?\d+$/.test(text) && Number(text) <= 1) return Number(text)
  throw new InvalidArgumentError('Give a number from 0 to 1, such as 0.01.')
}

function withEnds(command: Command): Command {
  return command
    .requiredOption('--from <url>', 'such as mysql://user:${PASSWORD}@host:3306/shop, or a file, folder or pattern')
    .requiredOption(
      '--to <url>',
      'such as postgres://user:${PASSWORD}@host:5432/warehouse?schema=shop, hive://host/db, a file, or DIR?format=parquet; - prints JSON Lines',
    )
    .option('--tables <names>', 'tables or views, separated by commas (default: every table)')
    .option('--where <condition>', 'reads only the rows that meet it, in the source’s own SQL or CQL')
    .option('--key <columns>', 'the columns that identify a row (default: the primary key)')
    .option(
      '--partition <field>',
      'of a Hive or file target: COLUMN, NAME=date(COLUMN[,yyyy-MM-dd]) or NAME=VALUE; may be repeated',
      (field: string, earlier?: readonly string[]) => [...(earlier ?? []), field],
    )
    .option('--only-new-files', 'read only the files that no earlier run has loaded')
    .option('--round', 'drop digits that the target has no room for, instead of rejecting the row')
    .option('--parallelism <n>', 'tasks at once, over all tables', wholeNumber(1, 64))
    .option(
      '--time-zone <zone>',
      'for instants that become wall-clock times (default: as last time, else this machine’s)',
    )
}

function withRepair(command: Command): Command {
  return command
    .option('--repair', 'write the rows that are missing or different')
    .option('--delete-extras', 'also delete the rows that the source does not have')
}

function withOutput(command: Command): Command {
  return command
    .option('-i, --variable <key=value>', 'a value for ${key}; may be repeated', addVariable)
    .option('--at <time>', 'the time that $[yyyyMMdd-1] and the like count from (default: now)')
    .option('--json', 'print one report as JSON')
    .addOption(dataDirOption())
}

function withRunOptions(command: Command): Command {
  return withOutput(
    command
      .option('--dry-run', 'show what would be created and what could be lost, and write nothing')
      .option('--start-over', 'also load the tables that an unfinished earlier run committed')
      .option('--accept-schema-changes', 'go on where a change in the source has stopped the job')
      .option('--reload <from..through>', 'instead of a sync: write what the target lacks in this range of the cursor')
      .option('--retry-rejected', 'instead of a sync: read the rows that incremental runs rejected again')
      .option('--reset', 'instead of a sync: forget the watermark, or which files were loaded')
      .option(
        '--adopt',
        'instead of a sync: take a filled target’s greatest cursor as the watermark, or files as loaded',
      ),
  )
}

function exitWith(code: number): void {
  process.exitCode = code
}

const program: Command = new Command('penstock')
  .description('Moves data between databases, Hive and files, exactly and fast.')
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
  withEnds(program.command('sync').description('copy tables between databases, Hive and files'))
    .addOption(
      new Option('--mode <mode>', 'what to do with a table that exists').choices(WRITE_MODES).default('append'),
    )
    .addOption(
      new Option('--overwrite <what>', 'in a partitioned table (default: the partitions written)').choices([
        'partitions',
        'table',
      ]),
    )
    .addOption(new Option('--create <when>', 'when to create a table').choices(CREATE_MODES).default('if-missing'))
    .option('--cursor <column>', 'copy only what is new or changed, by this timestamp, date or integer column')
    .option('--lookback <n>', 'seconds, days or steps to read again (default: 600, 1 or 1000)', wholeNumber(0, 1e9))
    .option('--split-column <column>', 'read each table that has this column in ranges of it')
    .addOption(
      new Option('--on-schema-change <what>', 'when the source’s columns change')
        .choices(['apply', 'stop'])
        .default('apply'),
    )
    .option('--error-limit <rows>', 'rows that each table may reject (default: 0)', wholeNumber(0, 1_000_000))
    .option('--error-ratio <share>', 'or this share of the rows read, if that is more', ratio),
).action(async (flags: SyncFlags) => exitWith(await sync(flags)))

withOutput(
  withRepair(withEnds(program.command('verify').description('compare tables by value, and repair them')))
    .option('--cursor <column>', 'the sync’s cursor, so that rows newer than its last run are not faults')
    .addOption(
      new Option('--mode <mode>', 'the sync’s mode; only append keeps history (default: as last time)').choices(
        WRITE_MODES,
      ),
    ),
).action(async (flags: SyncFlags) => exitWith(await sync({ ...flags, verify: true })))

withRunOptions(
  withRepair(
    program
      .command('run')
      .description('run a job file, in YAML or JSON')
      .argument('<file>')
      .option('--check', 'check the file without connecting')
      .option('--verify', 'instead of a sync: compare source and target'),
  ),
).action(async (file: string, flags: RunFileFlags) => exitWith(await (await import('./run.ts')).run(file, flags)))

addTsFileCommands(program)

try {
  await program.parseAsync(withLongThreadFlag(process.argv))
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.badUsage
  else {
    const problem = toProblem(error)
    console.error(`error: ${printable(problemText(problem, 'en'))}`)
    if (process.argv.includes('--json')) printJson({ status: 'failed', tables: [], error: problem })
    process.exitCode = problem.code === 'invalid' ? EXIT.badUsage : EXIT.failed
  }
}
