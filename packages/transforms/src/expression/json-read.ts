// Recognises `->`, `->>` and their functions where the path is fixed.
import { parseJsonPath, type JsonPath } from '@penstock/core'
import { functionName } from '@penstock/duckdb'
import { argumentsOf, lambdaParameters, literalOf, type Node } from './syntax.ts'

export interface JsonRead {
  readonly from: Node
  readonly path: JsonPath
  readonly form: 'text' | 'json'
}

const FORMS: ReadonlyMap<string, JsonRead['form']> = new Map([
  ['->>', 'text'],
  ['json_extract_string', 'text'],
  ['json_extract', 'json'],
])

/** Only what means the same to DuckDB and to us: no pointer, wildcard or quoted key. */
function stepsOf(node: Node | undefined): JsonPath | undefined {
  const { kind, text = '' } = literalOf(node) ?? {}
  if (kind === 'INTEGER') return /^\d{1,9}$/.test(text) ? [Number(text)] : undefined
  if (kind !== 'STRING' || !/^[^/*#"']+$/.test(text)) return undefined
  return text.startsWith('$') ? parseJsonPath(text) : [text]
}

function readOf(from: Node, form: JsonRead['form'], places: readonly Node[]): JsonRead | undefined {
  const steps = places.map(stepsOf)
  if (!steps.every((own) => own !== undefined)) return undefined
  const before = jsonRead(from)
  return before?.form === 'json'
    ? { from: before.from, path: [...before.path, ...steps.flat()], form }
    : { from, path: steps.flat(), form }
}

export function jsonRead(node: Node): JsonRead | undefined {
  const [form, [from, ...places]] = [FORMS.get(functionName(node) ?? ''), argumentsOf(node)]
  if (form && from) return places.length === 1 ? readOf(from, form, places) : undefined
  if (node.class !== 'LAMBDA' || lambdaParameters(node)) return undefined
  const [lhs, rest] = [node.lhs as Node, node.expr as Node]
  // `a -> 'b' ->> 'c'` is parsed as `a -> ('b' ->> 'c')`, and put right only when it is bound.
  return functionName(rest) === '->>' ? readOf(lhs, 'text', argumentsOf(rest)) : readOf(lhs, 'json', [rest])
}
