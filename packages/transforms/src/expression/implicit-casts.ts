// DuckDB adds casts of its own to make types agree. Those that would round, or fail in every row, are refused.
import { parseNumber, say, shortText } from '@penstock/core'
import { nodesOf, quoteText, SqlError, type Duck, type SqlTable } from '@penstock/duckdb'
import type { Step } from '../step.ts'
import { evaluate } from './evaluate.ts'
import { Source } from './source.ts'
import { literalOf, mapChildren, print, type Node } from './syntax.ts'

interface PlannedType {
  readonly id: string
  readonly type_info?: { readonly width?: number; readonly scale?: number; readonly child_type?: PlannedType } | null
}

interface TextCast {
  readonly text: string
  readonly to: PlannedType
}

const EXACT = /^(?:U?(?:TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL)$/
const PARSED = /^(?:DATE|TIME[A-Z_ ]*|INTERVAL|BOOLEAN|UUID|FLOAT|DOUBLE)$/

const scaleOf = ({ type_info }: PlannedType): number => type_info?.scale ?? 0
const spell = (type: PlannedType): string =>
  type.id === 'DECIMAL' ? `DECIMAL(${type.type_info!.width}, ${scaleOf(type)})` : type.id
const innermost = (type: PlannedType): PlannedType =>
  type.type_info?.child_type ? innermost(type.type_info.child_type) : type

/** A plan does not say who asked for a cast. In this copy, the casts that were written are all TRY_CASTs. */
async function marked(node: Node): Promise<Node> {
  const copy = await mapChildren(node, marked)
  return node.class === 'CAST' && literalOf(node.child as Node)?.kind !== 'STRING' ? { ...copy, try_cast: true } : copy
}

function losesDigits({ text, to }: TextCast): boolean {
  if (to.id === 'DATE') return /\d[ T][0:.]*[1-9]/.test(text)
  if (to.id.startsWith('TIME') && !to.id.endsWith('_NS')) return /\.\d{6}0*[1-9]/.test(text)
  return EXACT.test(to.id) && (parseNumber(text)?.exponent ?? 0) + scaleOf(to) < 0
}

function checkValueCast(source: Source, from: PlannedType, to: PlannedType): void {
  if (from.id === 'VARCHAR' && EXACT.test(to.id)) {
    throw source.fault(
      say('This mixes text with a number.', '该表达式混用了文本和数字。'),
      say('Put the number in single quotes, or CAST the text.', '请给数字加上单引号，或用 CAST 转换文本。'),
    )
  }
  if (from.id === 'DECIMAL' && to.id === 'DECIMAL' && scaleOf(to) < scaleOf(from)) {
    throw source.fault(
      say(`A ${spell(from)} would be rounded to ${spell(to)} here.`, `此处的 ${spell(from)} 会被舍入为 ${spell(to)}。`),
      say('CAST the decimals to one type.', '请用 CAST 把这些小数转换为同一类型。'),
    )
  }
}

async function checkTextCasts(source: Source, duck: Duck, written: Node, casts: readonly TextCast[]): Promise<void> {
  if (casts.length === 0) return
  const nodes = [...nodesOf(written)]
  const nodeOf = (text: string): Node | undefined => nodes.find((node) => literalOf(node)?.text === text)
  const asked = new Set(
    nodes.flatMap((node) => (node.class === 'CAST' ? (literalOf(node.child as Node)?.text ?? []) : [])),
  )
  const trials = casts.map(({ text, to }) => `try_cast(${quoteText(text)} as ${spell(to)}) is null`)
  const place = await evaluate(duck, `list_position([${trials.join(', ')}], true)`)
  const unreadable = casts[Number(place) - 1]
  if (unreadable) {
    const [value, type] = [shortText(unreadable.text), spell(unreadable.to)]
    throw source.fault(
      say(`${value} is not a valid ${type}.`, `${value} 不是有效的 ${type}。`),
      undefined,
      nodeOf(unreadable.text),
    )
  }
  const rounded = casts.find((cast) => !asked.has(cast.text) && nodeOf(cast.text) && losesDigits(cast))
  if (!rounded) return
  const [value, type] = [shortText(rounded.text), spell(rounded.to)]
  throw source.fault(
    say(`${value} would be rounded to a ${type} here.`, `此处的 ${value} 会被舍入为 ${type}。`),
    say("Write a number without quotes, and a time as TIMESTAMP '…'.", "数字请不要加引号，时间请写作 TIMESTAMP '…'。"),
    nodeOf(rounded.text),
  )
}

async function checkPlan(source: Source, duck: Duck, written: Node, plan: Node): Promise<void> {
  const texts: TextCast[] = []
  for (const node of nodesOf(plan)) {
    if (node.type !== 'OPERATOR_CAST' || (node.function_data as Node | undefined)?.try_cast !== false) continue
    const [child] = node.children as [Node]
    const to = node.return_type as PlannedType
    const value = child.value as { type: PlannedType; value?: unknown } | undefined
    if (value?.type.id !== 'VARCHAR')
      checkValueCast(source, innermost(value?.type ?? (child.return_type as PlannedType)), innermost(to))
    else if (typeof value.value === 'string' && (EXACT.test(to.id) || PARSED.test(to.id)))
      texts.push({ text: value.value, to })
  }
  await checkTextCasts(source, duck, written, texts)
}

/** `tree` is what will run over `table`, and `written` what it was made from. */
export async function checkImplicitCasts(
  source: Source,
  duck: Duck,
  written: Node,
  tree: Node,
  table: SqlTable,
): Promise<void> {
  const plan = await duck.plan(`select ${await print(duck, await marked(tree))} from ${table.name}`, [table])
  await checkPlan(source, duck, written, plan)
}

export async function checkQueryCasts(
  step: Step<'sql'>,
  duck: Duck,
  query: Node,
  tables: readonly SqlTable[],
): Promise<void> {
  const plan = await duck
    .print(await marked(query))
    .then((sql) => duck.plan(sql, tables))
    // The query itself is sound, but DuckDB cannot print every one in a form that it reads back.
    .catch((error: unknown) => (error instanceof SqlError ? {} : Promise.reject(error)))
  await checkPlan(new Source(step, ['query'], step.options.query, 0), duck, query, plan)
}
