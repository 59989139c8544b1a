// Follows columns through DuckDB's plan of a query, to find those that it only passes on.
import { nodesOf, type SyntaxNode } from '@penstock/duckdb'

/** The columns whose values an output holds unchanged: several after a UNION ALL, and none if it is computed. */
type Held<Source> = readonly Source[] | undefined
/** Undefined for an operator whose outputs are not followed. */
type Outputs<Source> = readonly Held<Source>[] | undefined

export interface Lineage<Source> {
  /** Every table that is read, by name. */
  readonly tables: ReadonlySet<string>
  readonly read: ReadonlySet<Source>
  /** Those of `read` whose values the query looks at. */
  readonly examined: ReadonlySet<Source>
  readonly results: readonly Held<Source>[]
}

const list = (value: unknown): SyntaxNode[] => (value ?? []) as SyntaxNode[]
const isReference = (node: SyntaxNode): boolean => node.expression_class === 'BOUND_REF'

/** `sourceAt` gives the column at a place in a table. Only columns that `areAlike` can be passed on as one. */
export function lineageOf<Source>(
  plan: SyntaxNode,
  sourceAt: (table: string, place: number) => Source | undefined,
  areAlike: (a: Source, b: Source) => boolean,
): Lineage<Source> {
  const [tables, read, examined] = [new Set<string>(), new Set<Source>(), new Set<Source>()]
  const named = new Map<unknown, Outputs<Source>>()
  const united = new Set<readonly Source[]>()
  const examine = (outputs: Outputs<Source>): undefined => {
    for (const held of outputs ?? []) for (const source of held ?? []) examined.add(source)
  }
  const examineIn = (expressions: unknown, given: Outputs<Source>): undefined =>
    examine(
      nodesOf(expressions)
        .filter(isReference)
        .map(({ index }) => given?.[index as number])
        .toArray(),
    )
  const passed = (expression: SyntaxNode, given: Outputs<Source>): Held<Source> =>
    isReference(expression) ? given?.[expression.index as number] : examineIn(expression, given)

  function scan({ function_data, column_indexes }: SyntaxNode): Outputs<Source> {
    const table = (function_data as { table?: string } | undefined)?.table
    if (table === undefined) return undefined
    tables.add(table)
    const sources = list(column_indexes).map(({ index }) => sourceAt(table, index as number))
    for (const source of sources) if (source) read.add(source)
    return sources.map((source) => source && [source])
  }

  function union(inputs: readonly Outputs<Source>[]): Outputs<Source> {
    if (inputs.includes(undefined)) return examine(inputs.flatMap((outputs) => outputs ?? []))
    return inputs[0]!.map((_, place) => {
      const branches = inputs.map((outputs) => outputs![place])
      const held = [...new Set(branches.flatMap((each) => each ?? []))]
      if (branches.includes(undefined) || !held.every((source) => areAlike(source, held[0]!))) return examine(branches)
      united.add(held)
      return held
    })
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
    if (operator.type === 'LOGICAL_MATERIALIZED_CTE') {
      const [definition, body] = list(children)
      named.set(operator.table_index, follow(definition!))
      return follow(body!)
    }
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
      case 'LOGICAL_CTE_REF':
        return named.get(operator.cte_index)
      case 'LOGICAL_UNION':
        if (operator.setop_all) return union(inputs)
        return examine(inputs.flatMap((outputs) => outputs ?? []))
      default:
        inputs.forEach(examine)
        return operator.type === 'LOGICAL_GET' ? scan(operator) : undefined
    }
  }

  const results = follow(plan) ?? []
  // Columns that meet in one must all be in the same form.
  for (let before = -1; before < examined.size;) {
    before = examined.size
    examine([...united].filter((held) => held.some((source) => examined.has(source))))
  }
  return { tables, read, examined, results }
}
