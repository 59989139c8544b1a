// Follows columns through DuckDB's plan of a query, to find those that it only passes on.
import { nodesOf, type SyntaxNode } from '@penstock/duckdb'

/** The column that each output holds unchanged, if any. Undefined for an operator whose outputs are not followed. */
type Outputs<Source> = readonly (Source | undefined)[] | undefined

export interface Lineage<Source> {
  /** Every table that is read, by name. */
  readonly tables: ReadonlySet<string>
  readonly read: ReadonlySet<Source>
  /** Those of `read` whose values the query looks at. */
  readonly examined: ReadonlySet<Source>
  readonly results: readonly (Source | undefined)[]
}

const list = (value: unknown): SyntaxNode[] => (value ?? []) as SyntaxNode[]
const isReference = (node: SyntaxNode): boolean => node.expression_class === 'BOUND_REF'

/** `sourceAt` gives the column at a place in a table. */
export function lineageOf<Source>(
  plan: SyntaxNode,
  sourceAt: (table: string, place: number) => Source | undefined,
): Lineage<Source> {
  const [tables, read, examined] = [new Set<string>(), new Set<Source>(), new Set<Source>()]
  const examine = (sources: Outputs<Source>): undefined => {
    for (const source of sources ?? []) if (source) examined.add(source)
  }
  const examineIn = (expressions: unknown, given: Outputs<Source>): undefined =>
    examine(
      nodesOf(expressions)
        .filter(isReference)
        .map(({ index }) => given?.[index as number])
        .toArray(),
    )
  const passed = (expression: SyntaxNode, given: Outputs<Source>): Source | undefined =>
    isReference(expression) ? given?.[expression.index as number] : examineIn(expression, given)

  function scan({ function_data, column_indexes }: SyntaxNode): Outputs<Source> {
    const table = (function_data as { table?: string } | undefined)?.table
    if (table === undefined) return undefined
    tables.add(table)
    const sources = list(column_indexes).map(({ index }) => sourceAt(table, index as number))
    for (const source of sources) if (source) read.add(source)
    return sources
  }

  function join({ conditions, ...rest }: SyntaxNode, left: Outputs<Source>, right: Outputs<Source>): Outputs<Source> {
    const hasBoth = ['INNER', 'LEFT', 'RIGHT', 'FULL', 'OUTER', undefined].includes(rest.join_type as string)
    if (!left || !right) return examine([...(left ?? []), ...(right ?? [])])
    const both = [...left, ...right]
    examineIn(rest, both)
    for (const condition of list(conditions)) {
      examineIn(condition.left, condition.right ? left : both)
      examineIn(condition.right, right)
    }
    if (hasBoth) return both
    if (rest.join_type === 'SEMI' || rest.join_type === 'ANTI') return left
    return rest.join_type === 'MARK' ? [...left, undefined] : examine(both)
  }

  function follow({ children, ...operator }: SyntaxNode): Outputs<Source> {
    const inputs = list(children).map(follow)
    const [given] = inputs
    const made = list(operator.expressions)
    switch (operator.type) {
      case 'LOGICAL_PROJECTION':
        return made.map((expression) => passed(expression, given))
      case 'LOGICAL_FILTER':
      case 'LOGICAL_ORDER_BY':
      case 'LOGICAL_LIMIT':
      case 'LOGICAL_DISTINCT':
        examineIn(operator, given)
        return given
      case 'LOGICAL_WINDOW':
      case 'LOGICAL_UNNEST':
        examineIn(operator, given)
        return given && [...given, ...made.map(() => undefined)]
      case 'LOGICAL_AGGREGATE_AND_GROUP_BY':
        examineIn(operator, given)
        return [
          ...list(operator.groups).map((group) => passed(group, given)),
          ...[...made, ...list(operator.grouping_functions)].map(() => undefined),
        ]
      case 'LOGICAL_COMPARISON_JOIN':
      case 'LOGICAL_ANY_JOIN':
      case 'LOGICAL_CROSS_PRODUCT':
        return join(operator, given, inputs[1])
      default:
        inputs.forEach(examine)
        return operator.type === 'LOGICAL_GET' ? scan(operator) : undefined
    }
  }

  return { tables, read, examined, results: follow(plan) ?? [] }
}
