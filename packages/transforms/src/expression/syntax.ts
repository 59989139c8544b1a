// The trees that DuckDB's parser gives for expressions.
import { nodesOf, type Duck, type SyntaxNode } from '@penstock/duckdb'

export type Node = SyntaxNode

const isExpression = (value: unknown): value is Node => typeof (value as Node | null)?.class === 'string'

/** The node with each expression that lies directly within it replaced. */
export async function mapChildren(node: Node, change: (child: Node) => Promise<Node>): Promise<Node> {
  const within = async (value: unknown): Promise<unknown> => {
    if (typeof value !== 'object' || value === null) return value
    const changed: [string, unknown][] = []
    for (const [key, inner] of Object.entries(value))
      changed.push([key, await (isExpression(inner) ? change(inner) : within(inner))])
    return Array.isArray(value) ? changed.map(([, inner]) => inner) : Object.fromEntries(changed)
  }
  return (await within(node)) as Node
}

export function namesOf(node: Node): readonly string[] | undefined {
  return node.class === 'COLUMN_REF' ? (node.column_names as string[]) : undefined
}

export function reference(...names: readonly string[]): Node {
  return { class: 'COLUMN_REF', type: 'COLUMN_REF', column_names: names }
}

export interface Literal {
  readonly kind: string
  readonly text?: string
}

export function literalOf(node: Node | undefined): Literal | undefined {
  return node?.class === 'CONSTANT' ? (node.literal as Literal) : undefined
}

export function constant(kind: 'STRING' | 'INTEGER', text: string): Node {
  return { class: 'CONSTANT', type: 'VALUE_CONSTANT', literal: { kind, text } }
}

export function argumentsOf(call: Node): Node[] {
  return ((call.arguments ?? []) as { expression: Node }[]).map(({ expression }) => expression)
}

export function withArguments(call: Node, values: readonly Node[]): Node {
  const old = call.arguments as Node[]
  return { ...call, arguments: values.map((expression, i) => ({ ...old[i], expression })) }
}

/** Of the type that a CAST names, in capitals. */
export function castTarget(node: Node): string | undefined {
  return node.class === 'CAST' ? String((node.type_expr as Node).type_name).toUpperCase() : undefined
}

/** Undefined for `a -> b`, which has the same class but reads JSON. */
export function lambdaParameters(node: Node): string[] | undefined {
  if (node.class !== 'LAMBDA' || node.syntax_type === 'SINGLE_ARROW') return undefined
  return [...nodesOf(node.lhs)].flatMap((inner) => namesOf(inner) ?? []).map((name) => name.toLowerCase())
}

const selects = new Map<string, Node>()

/** Only for SQL of our own, of which there are few kinds. */
async function parsedOnce(duck: Duck, expression: string): Promise<Node> {
  const select = selects.get(expression) ?? (await duck.parse(`select ${expression}`))
  selects.set(expression, select)
  return select
}

/** The tree of an expression of our own, with these in the places of `$1`, `$2` and so on. */
export async function template(duck: Duck, expression: string, ...values: readonly Node[]): Promise<Node> {
  const fill = (node: Node): Promise<Node> =>
    node.class === 'PARAMETER' ? Promise.resolve(values[Number(node.identifier) - 1]!) : mapChildren(node, fill)
  return fill(((await parsedOnce(duck, expression)).select_list as Node[])[0]!)
}

/** As a select list. What runs is always printed from a tree, so no text of the user's is ever spliced into a query. */
export async function print(duck: Duck, ...expressions: readonly Node[]): Promise<string> {
  const sql = await duck.print({ ...(await parsedOnce(duck, '1')), select_list: expressions })
  return sql.slice('SELECT '.length)
}
