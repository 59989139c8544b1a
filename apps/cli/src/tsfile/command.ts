// `penstock tsfile`: converts each file on its own, and reports on them all.
import { readFile } from 'node:fs/promises'
import { LocalStorage } from '@penstock/connectors/local-storage'
import { formatCount, isTimeZone, toProblem, type Problem } from '@penstock/core'
import { encodingName } from '@penstock/formats/text/input'
import { parseSchemaFile, type SchemaFile } from '@penstock/formats/tsfile-schema'
import { EXIT, printJson, stopSignal } from '../execute.ts'
import { printable } from '../progress-bar.ts'
import { localTimeZone } from '../sync.ts'
import { usageError } from '../usage-error.ts'
import { tableNameOf, type Converted, type Outcome, type Task } from './convert.ts'
import { Folders } from './folders.ts'
import { failureText } from './messages.ts'
import type { SourceFormat, TsFileFlags } from './options.ts'
import type { Settings } from './reading.ts'
import { findSources } from './sources.ts'
import { runTasks, threadCount } from './threads.ts'

/** A thread that is alone may hold as much as the writer likes. */
const THREAD_SORT_BYTES = 24 << 20

interface FileReport extends Partial<Pick<Converted, 'merged' | 'columns' | 'notices'>> {
  readonly name: string
  readonly source: string
  readonly status: 'succeeded' | 'failed' | 'stopped'
  readonly read: number
  readonly written: number
  readonly rejected: 0
  readonly outputs: readonly string[]
  readonly error?: { readonly code: Problem['code']; readonly message: string }
  /** In the fail folder. */
  readonly copy?: string
}

const tell = (text: string): void => console.error(printable(text))

async function readSchema(path: string): Promise<SchemaFile> {
  let text: string
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path))
  } catch (error) {
    const why = error instanceof TypeError ? 'Save it as UTF-8.' : (error as Error).message
    throw usageError(`The schema file ${path} cannot be read. ${why}`)
  }
  return parseSchemaFile(text, path)
}

async function settingsOf(flags: TsFileFlags): Promise<Omit<Settings, 'sortBytes'>> {
  if (flags.time_zone !== undefined && !isTimeZone(flags.time_zone))
    throw usageError('--time_zone takes a zone name such as UTC or Asia/Shanghai.')
  const schema = flags.schema === undefined ? undefined : await readSchema(flags.schema)
  return {
    schema,
    tableName: flags.table_name,
    timePrecision: schema?.timePrecision ?? flags.time_precision ?? 'ms',
    separator: flags.separator,
    zone: { name: flags.time_zone ?? localTimeZone(), given: flags.time_zone !== undefined },
    encoding: encodingName(flags.encoding),
    dateOrder: flags.date_order,
    decimalMark: flags.decimal_mark,
    blockBytes: flags.block_size,
  }
}

function overruledFlags(flags: TsFileFlags, schema: SchemaFile | undefined): string[] {
  const values = { table_name: schema?.tableName, time_precision: schema?.timePrecision, separator: schema?.separator }
  return (Object.keys(values) as (keyof typeof values)[])
    .filter((flag) => schema && flags[flag] !== undefined && flags[flag] !== values[flag])
    .map((flag) => `--${flag} is for auto mode. The schema file’s ${JSON.stringify(values[flag])} is used.`)
}

function stopped(task: Task): FileReport {
  const [name, source] = [tableNameOf(task), task.source.shown]
  return { name, source, status: 'stopped', read: 0, written: 0, rejected: 0, outputs: [] }
}

async function succeeded(task: Task, { staged, ...found }: Converted, folders: Folders): Promise<FileReport> {
  const { outputs, notices } = await folders.publish(task.source, staged)
  const written = found.read - found.merged
  const report = { ...stopped(task), ...found, written, outputs, notices: [...found.notices, ...notices] }
  const files = outputs.length > 2 ? `${outputs[0]} … ${outputs.at(-1)}` : outputs.join(', ')
  tell(`${report.source} -> ${files}: ${formatCount(written)} ${written === 1 ? 'row' : 'rows'} of ${report.name}`)
  for (const notice of report.notices) tell(`  ${notice}`)
  return { ...report, status: 'succeeded' }
}

async function failed(task: Task, problem: Problem, folders: Folders): Promise<FileReport> {
  const { shown } = task.source
  const text = failureText(problem)
  const message = text.startsWith(shown) ? text : `${shown}: ${text}`
  tell(`error: ${message}`)
  const copy = await folders.setAside(task.source, message).catch((error: unknown) => {
    tell(`  It was not copied to the fail folder. ${failureText(toProblem(error))}`)
    return undefined
  })
  if (copy !== undefined) tell(`  A copy is in ${copy}, with the reason beside it.`)
  return { ...stopped(task), status: 'failed', error: { code: problem.code, message }, copy }
}

/** Gives the exit code. */
export async function convertFiles(flags: TsFileFlags, implied: SourceFormat | undefined): Promise<number> {
  const start = performance.now()
  const signal = stopSignal()
  // Files get their names, and the staging is cleared, even after Ctrl-C.
  const storage = new LocalStorage({ signal: new AbortController().signal })
  const given = await settingsOf(flags)
  const { sources, notices } = await findSources(storage, flags, implied)
  notices.push(...overruledFlags(flags, given.schema))
  const threads = threadCount(
    sources.map(({ size }) => size),
    flags.thread_num,
  )
  const settings = { ...given, sortBytes: threads > 1 ? THREAD_SORT_BYTES : Infinity }
  const folders = new Folders(storage, flags.target, flags.fail_dir)
  const tasks = sources.map((source) => ({ source, settings, staging: folders.staging }))
  const reports = new Map<Task, FileReport>()
  const settle = async (task: Task, outcome: Outcome): Promise<void> => {
    const fail = (problem: Problem): Promise<FileReport> => failed(task, problem, folders)
    if (!('problem' in outcome))
      reports.set(task, await succeeded(task, outcome, folders).catch((error: unknown) => fail(toProblem(error))))
    else if (!signal.aborted) reports.set(task, await fail(outcome.problem))
  }
  await folders.open()
  await runTasks(tasks, threads, settle, signal).finally(() => folders.close())

  const tables = tasks.map((task) => reports.get(task) ?? stopped(task))
  const done = sources.filter((_, i) => tables[i]!.status === 'succeeded')
  notices.push(
    ...(await folders.leftOvers(
      done,
      tables.flatMap(({ outputs }) => outputs),
    )),
  )
  for (const notice of notices) tell(notice)
  const status = done.length === tables.length ? 'succeeded' : signal.aborted ? 'stopped' : 'failed'
  const seconds = Math.round(performance.now() - start) / 1_000
  const count = `${formatCount(done.length)} of ${formatCount(tables.length)} ${tables.length === 1 ? 'file' : 'files'}`
  tell(`${status === 'stopped' ? 'Stopped. ' : ''}Converted ${count} in ${seconds.toFixed(1)} s.`)
  if (flags.json) printJson({ status, seconds, threads, notices, tables })
  return status === 'succeeded' ? EXIT.done : EXIT.failed
}
