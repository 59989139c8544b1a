// A job that is a SQL script: one target node, which is given statements in place of rows.
import { PenstockError, toProblem, type Problem } from '../errors.ts'
import { formatCount, say, type Localized } from '../localized.ts'
import type { ManifestOf } from './check-capabilities.ts'
import type { JobDocument, SinkNode } from './document.ts'
import { isSqlComment, sqlTokens, type SqlRules } from './sql-tokens.ts'

export const MAX_STATEMENTS = 10_000

export type ScriptNode = SinkNode & { readonly script: string }

export interface Statement {
  /** From its first word, without the delimiter. */
  readonly text: string
  /** Where it starts, from 1. */
  readonly line: number
}

export function scriptOf({ nodes }: Pick<JobDocument, 'nodes'>): ScriptNode | undefined {
  return nodes.find((node): node is ScriptNode => node.kind === 'sink' && node.script !== undefined)
}

function unclosed(mark: string, line: number): PenstockError {
  return new PenstockError(
    'invalid',
    say(`Line ${line} of the script opens ${mark} and never closes it.`, `脚本第 ${line} 行的 ${mark} 没有闭合。`),
    say('Close it, or remove it.', '请将其闭合或删除。'),
  )
}

/** Cuts at each `;` outside quotes and comments. As in MySQL's client, a line `DELIMITER //` chooses another mark. */
export function splitScript(script: string, rules: SqlRules): Statement[] {
  const tokens = sqlTokens(rules, 'y')
  const directive = /delimiter[ \t]+(\S+)/iy
  const opening = rules.backslashEscapes ? /['"`]|\/\*/y : /['"]|\/\*|(?<![\p{L}\p{N}_$])\$(?:[A-Za-z_]\w*)?\$/uy
  const statements: Statement[] = []
  let [at, line, delimiter] = [0, 1, ';']
  let start: { at: number; line: number } | undefined
  const found = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at
    return pattern.exec(script)
  }
  const cut = (): void => {
    if (start) statements.push({ text: script.slice(start.at, at).trimEnd(), line: start.line })
    start = undefined
  }
  while (at < script.length) {
    const chosen = !start && found(directive)
    if (chosen) {
      delimiter = chosen[1]!
      at += chosen[0].length
    } else if (script.startsWith(delimiter, at)) {
      cut()
      at += delimiter.length
    } else {
      const token = found(tokens)?.[0]
      const open = token === undefined && found(opening)
      if (open) throw unclosed(open[0], line)
      const piece = token ?? script[at]!
      // MySQL runs what a comment holds if it starts with `!`.
      const isBlank = token === undefined ? /\s/.test(piece) : isSqlComment(token) && !/^\/\*M?!/.test(token)
      if (!isBlank) start ??= { at, line }
      if (piece.includes('\n')) line += piece.split('\n').length - 1
      at += piece.length
    }
  }
  cut()
  return statements
}

const BEGINS = /^(?:begin(?!\s+(?:not\s+atomic|(?:unlogged\s+|counter\s+)?batch)\b)|start\s+transaction)\b/i
const ENDS = /^(?:commit|end|abort|rollback(?!\s+(?:\w+\s+)?to\b))\b(?!.*\band\s+chain\b)/is
const AUTOCOMMIT = /^set\b.*\bautocommit\s*:?=\s*'?(\w+)/is

/** The statement that starts a transaction which nothing ends. The server would undo its work, and report no error. */
function leftOpen(statements: readonly Statement[]): Statement | undefined {
  let open: Statement | undefined
  let commitsItself = true
  for (const statement of statements) {
    const setting = AUTOCOMMIT.exec(statement.text)?.[1]
    if (setting !== undefined) {
      const wasOff = !commitsItself
      commitsItself = !/^(?:0|off|false)$/i.test(setting)
      if (wasOff && commitsItself) open = undefined
    } else if (ENDS.test(statement.text)) open = undefined
    else if (!commitsItself || BEGINS.test(statement.text)) open ??= statement
  }
  return open
}

function statementFault(statements: readonly Statement[]): Localized | undefined {
  if (statements.length === 0) return say('Write at least one SQL statement.', '请至少编写一条 SQL 语句。')
  const most = formatCount(MAX_STATEMENTS)
  if (statements.length > MAX_STATEMENTS)
    return say(`A script may have ${most} statements. Divide it.`, `脚本最多包含 ${most} 条语句，请将其拆分。`)
  const open = leftOpen(statements)
  return (
    open &&
    say(
      `The transaction that begins on line ${open.line} never ends, so its work would be lost. Add COMMIT or ROLLBACK.`,
      `从第 ${open.line} 行开始的事务没有结束，其修改将会丢失。请添加 COMMIT 或 ROLLBACK。`,
    )
  )
}

function scriptFault(document: JobDocument, node: ScriptNode, manifestOf?: ManifestOf): Localized | undefined {
  if (document.nodes.length > 1 || document.edges.length > 0) {
    return say(
      'A SQL script is a job of its own. Move the other nodes to another job, and run one after the other.',
      'SQL 脚本必须是独立的作业。请将其他节点移到另一个作业，并让两者先后运行。',
    )
  }
  if (node.sqlBefore.length + node.sqlAfter.length + node.tables.length > 0) {
    return say(
      'A SQL script has no "sqlBefore", "sqlAfter" or "tables". Put every statement into the script.',
      'SQL 脚本不能设置“sqlBefore”“sqlAfter”或“tables”，请将所有语句写入脚本。',
    )
  }
  if (!node.connection) return say('Choose the connection that the script runs on.', '请选择运行脚本的数据源。')
  const manifest = manifestOf?.(node.connection)
  if (!manifest) return node.script.trim() ? undefined : statementFault([])
  if (manifest.sql) return statementFault(splitScript(node.script, manifest.sql))
  return say(`${manifest.title} runs no SQL. Choose a database.`, `${manifest.title} 不能执行 SQL，请选择数据库。`)
}

export function checkScript(document: JobDocument, node: ScriptNode, manifestOf?: ManifestOf): Problem[] {
  const at = { node: node.id, path: ['script'] }
  try {
    const message = scriptFault(document, node, manifestOf)
    return message ? [{ code: 'invalid', message, at }] : []
  } catch (error) {
    return [{ ...toProblem(error), at }]
  }
}
