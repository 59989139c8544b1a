// Runs a job that is a SQL script: its statements in order, in one session, up to the first that fails.
import {
  formatCount,
  PenstockError,
  say,
  scriptOf,
  splitScript,
  toProblem,
  type Localized,
  type RunAction,
  type Statement,
} from '@penstock/core'
import type { Endpoints } from '../plan/endpoints.ts'
import type { FilledJob } from '../plan/fill-job.ts'
import { rowCount } from './outcomes.ts'
import type { RunContext } from './context.ts'

const EXCERPT_LENGTH = 80

/** Servers also give counts for other statements, which mean other things. */
const CHANGES_ROWS = /^(?:insert|update|delete|merge|replace)\b/i

/** The statements as they are written, and as they are sent. Splitting comes first, so no value can add one. */
export function statementsOf(
  { written, parameters }: FilledJob,
  endpoints: Endpoints,
): (Statement & { sql: string })[] {
  const { script, connection } = scriptOf(written)!
  const rules = endpoints.manifestOf(connection)!.sql!
  return splitScript(script, rules).map((each) => ({ ...each, sql: parameters.fillSql(each.text, rules) }))
}

function nameOf(statements: readonly Statement[], index: number): Localized {
  const { text, line } = statements[index]!
  const flat = text.slice(0, EXCERPT_LENGTH * 10).replaceAll(/\s+/g, ' ')
  const excerpt = flat.length > EXCERPT_LENGTH ? `${flat.slice(0, EXCERPT_LENGTH).toWellFormed()}…` : flat
  return say(
    `Statement ${index + 1} of ${statements.length} (line ${line}: ${excerpt})`,
    `第 ${index + 1}/${statements.length} 条语句（第 ${line} 行：${excerpt}）`,
  )
}

function doneNotice(name: Localized, milliseconds: number, rows: number | undefined): Localized {
  const seconds = Math.round(milliseconds) / 1000
  const [en, zh] = rows === undefined ? ['', ''] : [`, ${rowCount(rows)} affected`, `，影响 ${formatCount(rows)} 行`]
  return say(`${name.en} ran in ${seconds} s${en}.`, `${name.zh}执行完成，用时 ${seconds} 秒${zh}。`)
}

function failureAt(name: Localized, error: unknown): PenstockError {
  const { code, message } = toProblem(error)
  return new PenstockError(
    code,
    say(`${name.en} failed. ${message.en}`, `${name.zh}执行失败。${message.zh}`),
    say(
      'What the script had committed stays, and the next run starts again from its first statement.',
      '脚本已提交的修改会保留，下次运行将从第一条语句重新开始。',
    ),
  )
}

function refuseAction({ kind }: RunAction): void {
  if (kind === 'sync') return
  throw new PenstockError(
    'invalid',
    say(`A SQL script copies no tables, so "${kind}" does not apply to it.`, `SQL 脚本不同步表，不支持“${kind}”操作。`),
    say('Run the job instead.', '请直接运行作业。'),
  )
}

export async function runScript(job: FilledJob, endpoints: Endpoints, context: RunContext): Promise<void> {
  const { journal, progress, signal } = context
  refuseAction(context.action)
  const { sink, address } = await endpoints.sink(scriptOf(job.document)!)
  const statements = statementsOf(job, endpoints)
  const count = formatCount(statements.length)
  await journal.start()
  // Its temporary tables, settings and open transaction went with its session, so no statement can be skipped.
  if (journal.resumed) {
    progress.log(
      'warn',
      say(
        'The last run did not finish; this one starts again from the first statement.',
        '上次运行未完成，本次将从第一条语句重新开始。',
      ),
    )
  }
  progress.log('info', say(`Statements: ${count}, on ${address}.`, `共 ${count} 条语句，在 ${address} 上执行。`))

  let done = 0
  /** When the present statement was sent. Unset until the session is ready. */
  let since: number | undefined
  async function confirm(): Promise<void> {
    since = undefined
    signal.throwIfAborted()
    await journal.confirm()
    since = performance.now()
  }
  async function ran(rows?: number): Promise<void> {
    const affected = CHANGES_ROWS.test(statements[done]!.text) ? rows : undefined
    progress.log('info', doneNotice(nameOf(statements, done++), performance.now() - since!, affected))
    if (done < statements.length) await confirm()
    else since = undefined
  }
  try {
    await sink.execute(
      statements.map(({ sql }) => sql),
      { job: journal.jobKey, inNamespace: true, confirm, ran },
    )
  } catch (error) {
    if (since === undefined) throw error
    const name = nameOf(statements, done)
    if (signal.aborted) progress.log('warn', say(`${name.en} was interrupted.`, `${name.zh}已被中断。`))
    // If a later run ended the connection, that is the reason to give.
    await journal.confirm()
    throw failureAt(name, error)
  }
}
