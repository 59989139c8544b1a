// The flags of Apache's TsFile tools, spelled as they spell them.
import { InvalidArgumentError, Option, type Command } from 'commander'
import type { TimePrecision } from '@penstock/formats/series/types'
import { parseSeparator } from '@penstock/formats/tsfile-schema'
import { wholeNumber } from '../whole-number.ts'

const SOURCE_FORMATS = ['csv', 'parquet', 'arrow'] as const
export type SourceFormat = (typeof SOURCE_FORMATS)[number]

export interface TsFileFlags {
  readonly source: string
  readonly target: string
  readonly schema?: string
  readonly fail_dir: string
  readonly format?: SourceFormat
  readonly table_name?: string
  readonly time_precision?: TimePrecision
  readonly separator?: string
  readonly block_size: number
  readonly thread_num: number
  readonly encoding?: string
  readonly time_zone?: string
  readonly date_order?: 'dmy' | 'mdy'
  readonly decimal_mark?: 'point' | 'comma'
  readonly json?: boolean
}

function refuse(advice: string): never {
  throw new InvalidArgumentError(advice)
}

function byteCount(text: string): number {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?([kmgt]?)i?b?$/i.exec(text) ?? []
  const bytes = Math.floor(Number(number) * 1_024 ** ['', 'k', 'm', 'g', 't'].indexOf(unit.toLowerCase()))
  return bytes >= 1 ? bytes : refuse('Give a size such as 64K, 256M or 1G.')
}

const notBlank = (text: string): string => (text.trim() ? text : refuse('It cannot be empty.'))

function withFlags(command: Command): Command {
  return command
    .requiredOption('-s, --source <path>', 'a file, or a folder to search', notBlank)
    .requiredOption('-t, --target <dir>', 'the folder for the TsFiles', notBlank)
    .option('--schema <file>', 'a schema file (default: auto mode, which infers one)', notBlank)
    .option('--fail_dir <dir>', 'the folder for copies of the files that fail', notBlank, 'failed')
    .addOption(new Option('--format <format>', '(default: by each file’s ending)').choices(SOURCE_FORMATS))
    .option('--table_name <name>', 'in auto mode (default: the file’s name)', notBlank)
    .addOption(new Option('--time_precision <unit>', 'in auto mode (default: ms)').choices(['ms', 'us', 'ns', 's']))
    .option(
      '--separator <mark>',
      'of CSV in auto mode: , or tab or ; (default: ,)',
      (text) => parseSeparator(text) ?? refuse('Give one character, such as "," or ";", or the word tab.'),
    )
    .addOption(
      new Option('-b, --block_size <size>', 'of CSV for each TsFile').default(256 << 20, '256M').argParser(byteCount),
    )
    .option('--thread_num <n>', 'also -tn: the most files to convert at once', wholeNumber(1, 1_024), 8)
    .option('--encoding <name>', 'of CSV, such as GBK (default: UTF-8)')
    .option('--time_zone <zone>', 'of times that name none (default: this machine’s)')
    .addOption(new Option('--date_order <order>', 'of CSV dates such as 01/02/2024').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal_mark <mark>', 'of CSV numbers such as 1.234').choices(['point', 'comma']))
    .option('--json', 'print one report as JSON')
}

export function addTsFileCommands(program: Command): void {
  for (const implied of [undefined, ...SOURCE_FORMATS]) {
    withFlags(program.command(implied ? `${implied}2tsfile` : 'tsfile'))
      .description(implied ? `tsfile, for ${implied} files` : 'convert CSV, Parquet and Arrow files to TsFile')
      .action(async (flags: TsFileFlags) => {
        process.exitCode = await (await import('./command.ts')).convertFiles(flags, implied)
      })
  }
}

/** Commander would read `-tn` as `-t n`. */
export function withLongThreadFlag(argv: readonly string[]): string[] {
  if (!argv[2]?.endsWith('tsfile')) return [...argv]
  return argv.map((word) => word.replace(/^-tn$/, '--thread_num').replace(/^-tn(?:=|(?=\d+$))/, '--thread_num='))
}
