// What a query may hold. DuckDB's own sandbox stands behind this, but lets SQL read the spill folder and its settings.
import { say, type Localized } from '@penstock/core'
import type { SyntaxNode } from './contract.ts'
import { fromReport, spanIn, SqlError, type Report } from './errors.ts'
import { GUARDS } from './growth.ts'

const TABLE_FUNCTIONS = new Set(['range', 'generate_series', 'unnest', 'repeat', 'json_each', 'json_tree'])
/** They show or change the engine's state, or run SQL that is given as text. */
const ENGINE_FUNCTIONS =
  /^(?:current_(?:setting|query)|getenv|getvariable|write_log|setseed|sleep_ms|json_serialize_plan|get_block_size|format_type|pg_.*)$/
/** A guard repeats its arguments, so each one within another multiplies the work of binding. */
const MOST_NESTED_GUARDS = 4
const STATEMENTS = /^(?:INSERT|UPDATE|DELETE|MERGE|COPY|STATEMENT).*_NODE$/

export function* nodesOf(tree: unknown): Generator<SyntaxNode> {
  const waiting = [tree]
  while (waiting.length > 0) {
    const next = waiting.pop()
    if (typeof next !== 'object' || next === null) continue
    if (!Array.isArray(next)) yield next as SyntaxNode
    for (const inner of Object.values(next).reverse()) waiting.push(inner)
  }
}

function refusal(sql: string, node: SyntaxNode, message: Localized, remedy: Localized): SqlError {
  return new SqlError(
    message,
    remedy,
    spanIn(sql, Number(node.query_location), Number(node.query_location_length ?? 0)),
  )
}

function notOneSelect(sql: string): SqlError {
  const message = say('Only a single SELECT can be run here.', '这里只能执行一条 SELECT 语句。')
  const remedy = say(
    'Remove any other statement, and give a PIVOT its values with IN.',
    '请去掉其他语句；使用 PIVOT 时请用 IN 列出取值。',
  )
  return new SqlError(message, remedy, { offset: 0, length: sql.length })
}

interface Parsed extends Report {
  readonly error_type?: string
  readonly error_message?: string
  readonly statements?: readonly { readonly node: SyntaxNode }[]
}

/** The one SELECT in what `json_serialize_sql` made of `sql`. */
export function selectIn(serialized: string, sql: string): SyntaxNode {
  const { statements = [], error_type, error_message, ...place } = JSON.parse(serialized) as Parsed
  if (error_message && !error_message.startsWith('Only SELECT')) {
    throw fromReport({ ...place, exception_type: error_type, exception_message: error_message }, sql)
  }
  const tree = statements.length === 1 ? statements[0]!.node : undefined
  if (!tree || nodesOf(tree).some(({ type }) => typeof type === 'string' && STATEMENTS.test(type)))
    throw notOneSelect(sql)
  return tree
}

export function functionName(node: SyntaxNode): string | undefined {
  return typeof node.function_name === 'string' ? node.function_name.toLowerCase() : undefined
}

const SEALED = say(
  'SQL here sees only the incoming rows. Read files and other systems with a source.',
  '这里的 SQL 只能访问输入的行。请用来源节点读取文件或其他系统。',
)

function checkFunction(node: SyntaxNode, sql: string): void {
  const isTable = node.type === 'TABLE_FUNCTION'
  const name = functionName(isTable ? (node.function as SyntaxNode) : node)
  if (isTable ? TABLE_FUNCTIONS.has(name ?? '') : !ENGINE_FUNCTIONS.test(name ?? '')) return
  throw refusal(sql, node, say(`The function ${name} cannot be used here.`, `这里不能使用函数 ${name}。`), SEALED)
}

/** DuckDB takes a name that is no table's for that of a file, so a WITH name counts only where DuckDB would find it. */
function checkTables(tree: unknown, sql: string, tables: readonly string[], inScope: readonly string[]): void {
  if (typeof tree !== 'object' || tree === null) return
  const { cte_map, ...node } = tree as SyntaxNode
  if (node.type === 'BASE_TABLE' || (node.type === 'SHOW_REF' && !node.query)) {
    const path = (node.qualified_name as { path?: string[] } | undefined)?.path ?? []
    if (node.type === 'BASE_TABLE' && path.length === 1 && inScope.includes(foldName(path[0]!))) return
    const [name, known] = [path.join('.'), tables.join(', ')]
    const remedy = known ? say(`Use one of these: ${known}.`, `可用的表：${known}。`) : SEALED
    throw refusal(sql, node, say(`There is no table named ${name}.`, `没有名为 ${name} 的表。`), remedy)
  }
  const names = [...inScope]
  for (const { key, value } of (cte_map as { map?: { key: string; value: unknown }[] } | undefined)?.map ?? []) {
    checkTables(value, sql, tables, names)
    names.push(foldName(key))
  }
  const own = node.type === 'RECURSIVE_CTE_NODE' ? [foldName(String(node.cte_name))] : []
  for (const [key, inner] of Object.entries(node))
    checkTables(inner, sql, tables, key === 'right' ? [...names, ...own] : names)
}

/** DuckDB ignores the case of ASCII letters only. */
export function foldName(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase())
}

function checkGuards(tree: unknown, sql: string, depth: number): void {
  if (typeof tree !== 'object' || tree === null) return
  const name = functionName(tree as SyntaxNode) ?? ''
  if (GUARDS.has(name) && depth === MOST_NESTED_GUARDS) {
    const message = say(`Calls such as ${name} are nested too deeply.`, `${name} 这类函数嵌套过深。`)
    const remedy = say('Compute the inner ones as columns of their own.', '请把内层调用拆成单独的字段。')
    throw refusal(sql, tree as SyntaxNode, message, remedy)
  }
  for (const inner of Object.values(tree)) checkGuards(inner, sql, depth + Number(GUARDS.has(name)))
}

export function checkReach(tree: SyntaxNode, sql: string, tables: readonly string[]): void {
  for (const node of nodesOf(tree)) checkFunction(node, sql)
  checkGuards(tree, sql, 0)
  checkTables(tree, sql, tables, tables.map(foldName))
}
