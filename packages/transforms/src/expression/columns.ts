// Replaces the columns that an expression names with operands, each in the form that its place calls for.
import { findByName, isExact, isTemporal, parseColumn, say, type Column, type LogicalType } from '@penstock/core'
import { functionName, nodesOf, sqlType, type Duck } from '@penstock/duckdb'
import { suggestion } from '../faults.ts'
import { extractJson } from '../json/extract.ts'
import type { Field, RowDraft } from '../rows/draft.ts'
import { newSlot, type Operand } from '../rows/ops.ts'
import { pinnedClock } from './clock.ts'
import { jsonRead } from './json-read.ts'
import { localName } from './memo.ts'
import {
  decimalFor,
  digitsOperand,
  hasNanos,
  microsOperand,
  nanosOperand,
  presenceOperand,
  signOperand,
  textOperand,
  valueOperand,
} from './operands.ts'
import type { Source } from './source.ts'
import {
  argumentsOf,
  castTarget,
  constant,
  lambdaParameters,
  literalOf,
  mapChildren,
  namesOf,
  reference,
  template,
  withArguments,
  type Node,
} from './syntax.ts'

/** Their results are the same with and without nanoseconds. */
const COARSE_FUNCTIONS =
  /^(?:year|quarter|month|week|day|hour|minute|second|iso(?:year|dow)|dayof\w+|week\w+|yearweek|(?:day|month)name|last_day|date_?(?:trunc|part)|time_bucket|strftime|epoch_(?:ms|us))$/
/** The way to round a time's nanoseconds that leaves `time OP other` as it was. */
const SAFE_ROUNDING: Readonly<Record<string, 'down' | 'up'>> = {
  COMPARE_LESSTHAN: 'down',
  COMPARE_GREATERTHANOREQUALTO: 'down',
  COMPARE_GREATERTHAN: 'up',
  COMPARE_LESSTHANOREQUALTO: 'up',
}

/** Names that lambdas bind. */
type Scope = readonly string[]

const isBeyondSql = (type: LogicalType): boolean => type.kind === 'numeric' || hasNanos(type)

export class ColumnBinder {
  /** The tree names each by the `localName` of its place. */
  readonly operands: Operand[] = []
  readonly fields = new Set<Field>()
  private readonly source: Source
  private readonly draft: RowDraft
  private readonly duck: Duck
  /** The expression deals with text that is not JSON itself, so such a row must not be refused beforehand. */
  private readonly expectsBadJson: boolean

  constructor(source: Source, draft: RowDraft, duck: Duck, tree: Node) {
    this.source = source
    this.draft = draft
    this.duck = duck
    this.expectsBadJson = nodesOf(tree).some(
      (node) => node.type === 'OPERATOR_TRY' || functionName(node) === 'json_valid',
    )
  }

  async bind(node: Node, scope: Scope = []): Promise<Node> {
    const parameters = lambdaParameters(node)
    if (parameters) return { ...node, expr: await this.bind(node.expr as Node, [...scope, ...parameters]) }
    const names = namesOf(node)
    if (names) return this.column(node, names, scope)
    const plain = this.withPlainCall(node, scope)
    const special = await (pinnedClock(this.duck, plain, this.source.step.now) ?? this.special(plain, scope))
    return special ?? mapChildren(plain, (child) => this.bind(child, scope))
  }

  /** The field that the node is, if it is nothing else. */
  fieldOf(node: Node | undefined, scope: Scope = []): Field | undefined {
    const [name, ...rest] = (node && namesOf(node)) ?? []
    return name !== undefined && rest.length === 0 ? this.named(name, scope) : undefined
  }

  private named(name: string, scope: Scope): Field | undefined {
    const { columns, fields } = this.draft
    const field = scope.includes(name.toLowerCase()) ? undefined : fields[columns.indexOf(findByName(columns, name)!)]
    if (field) this.fields.add(field)
    return field
  }

  private use(operand: Operand, ...members: readonly string[]): Node {
    const known = this.operands.findIndex(({ name }) => name === operand.name)
    return reference(localName(known < 0 ? this.operands.push(operand) - 1 : known), ...members)
  }

  private async column(node: Node, [name, ...members]: readonly string[], scope: Scope): Promise<Node> {
    if (scope.includes(name!.toLowerCase())) return node
    const field = this.named(name!, scope)
    if (!field) return pinnedClock(this.duck, node, this.source.step.now) ?? this.missing(node, name!)
    const { type } = field.slot
    if (type.kind !== 'numeric' || members.length > 0)
      return this.use(valueOperand(field, this.source.step.zone), ...members)
    return template(this.duck, `$1::${sqlType(decimalFor(type))}`, this.use(digitsOperand(field, decimalFor(type))))
  }

  private missing(node: Node, name: string): never {
    const { input, columns } = this.draft
    const hint = suggestion(
      name,
      columns.map((column) => column.name),
    )
    const isQuoted = this.source.text[this.source.spanOf(node).offset!] === '"'
    const remedy = isQuoted ? say(`${hint.en} Text goes in single quotes.`, `${hint.zh}文本请用单引号。`) : hint
    const message = say(`"${input.name}" has no column "${name}" here.`, `此处的“${input.name}”没有字段“${name}”。`)
    throw this.source.fault(message, remedy, node)
  }

  /** Where a call takes a column's name from the text: `name.upper()` and `struct_pack(name)`. */
  private withPlainCall(node: Node, scope: Scope): Node {
    if (node.class !== 'FUNCTION') return node
    const given = node.arguments as Node[]
    if (functionName(node) === 'struct_pack') {
      const named = (argument: Node): Node => ({
        ...argument,
        name: argument.name || namesOf(argument.expression as Node)?.at(-1),
      })
      return { ...node, arguments: given.map(named) }
    }
    const { path } = node.qualified_name as { path: string[] }
    if (path.length < 2 || !this.named(path[0]!, scope)) return node
    const first = { expression: reference(...path.slice(0, -1)) }
    return { ...node, schema: '', catalog: '', qualified_name: { path: path.slice(-1) }, arguments: [first, ...given] }
  }

  /** Undefined unless the node can be computed for values that SQL cannot hold. */
  private async special(node: Node, scope: Scope): Promise<Node | undefined> {
    if (node.class === 'COMPARISON') return this.comparison(node, scope)
    if (node.class === 'CAST') return this.cast(node, scope)
    const [tested, ...list] = (
      node.class === 'BETWEEN' ? [node.input, node.lower, node.upper] : (node.children ?? [])
    ) as Node[]
    const field = this.fieldOf(tested, scope)
    if (!field) return this.json(node, scope) ?? this.call(node, scope)
    if (node.type === 'OPERATOR_IS_NULL' || node.type === 'OPERATOR_IS_NOT_NULL')
      return { ...node, children: [this.use(presenceOperand(field))] }
    if (node.type !== 'COMPARE_BETWEEN' || !isBeyondSql(field.slot.type)) return undefined
    return this.bind(await template(this.duck, '$1 >= $2 and $1 <= $3', tested!, ...list), scope)
  }

  private cast(node: Node, scope: Scope): Node | undefined {
    const field = this.fieldOf(node.child as Node, scope)
    if (!field || field.slot.staysInSql) return undefined
    const [{ type }, target] = [field.slot, castTarget(node)!]
    const isText = /^(?:VARCHAR|TEXT|STRING)$/.test(target)
    if (hasNanos(type) && target === 'DATE') return { ...node, child: this.use(microsOperand(field, 'down')) }
    if (isText && (isBeyondSql(type) || type.kind === 'decimal' || type.kind === 'date'))
      return this.use(textOperand(field))
    if (type.kind !== 'numeric' || !/^(?:DECIMAL|NUMERIC|DOUBLE|FLOAT|REAL)$/.test(target)) return undefined
    return { ...node, child: this.use(textOperand(field)) }
  }

  private async call(node: Node, scope: Scope): Promise<Node | undefined> {
    const [name = '', given] = [functionName(node), argumentsOf(node)]
    const [first, places] = [this.fieldOf(given[0], scope), given[1] ? (literalOf(given[1])?.text ?? '') : '0']
    if (name === 'round' && first?.slot.type.kind === 'numeric' && /^[12]?\d$/.test(places))
      return template(this.duck, `$1::decimal(38, ${places})`, this.use(textOperand(first)))
    if (name === 'epoch_ns' && first && hasNanos(first.slot.type))
      return template(
        this.duck,
        'epoch_us($1) * 1000 + $2',
        this.use(microsOperand(first, 'down')),
        this.use(nanosOperand(first)),
      )
    const joinsText = /^(?:\|\||concat|concat_ws)$/.test(name)
    const isCoarse =
      COARSE_FUNCTIONS.test(name) && !given.some((value) => /%n|nano|epoch/i.test(literalOf(value)?.text ?? ''))
    if (!joinsText && !isCoarse) return undefined
    const values: Node[] = []
    for (const value of given) {
      const field = this.fieldOf(value, scope)
      if (field && joinsText && isBeyondSql(field.slot.type)) values.push(this.use(textOperand(field)))
      else if (field && isCoarse && hasNanos(field.slot.type)) values.push(this.use(microsOperand(field, 'down')))
      else values.push(await this.bind(value, scope))
    }
    return withArguments(node, values)
  }

  private async comparison(node: Node, scope: Scope): Promise<Node | undefined> {
    for (const [side, otherSide] of [
      ['left', 'right'],
      ['right', 'left'],
    ] as const) {
      const field = this.fieldOf(node[side] as Node, scope)
      if (!field || !isBeyondSql(field.slot.type)) continue
      const other = this.comparable(field.slot.type, node[otherSide] as Node, scope)
      if (other && !String(node.type).includes('DISTINCT')) {
        const sign = this.use(signOperand(field, other, this.source.step.zone))
        return { ...node, [side]: sign, [otherSide]: constant('INTEGER', '0') }
      }
      const way = hasNanos(field.slot.type) ? SAFE_ROUNDING[String(node.type)] : undefined
      if (!way) continue
      const micros = microsOperand(field, (way === 'down') === (side === 'left') ? 'down' : 'up')
      return { ...node, [side]: this.use(micros), [otherSide]: await this.bind(node[otherSide] as Node, scope) }
    }
    return undefined
  }

  /** The field or the constant that a value of `type` can be compared with outside SQL. */
  private comparable(type: LogicalType, node: Node, scope: Scope): Field | Column | undefined {
    const field = this.fieldOf(node, scope)
    if (field)
      return field.slot.type.kind === type.kind || (type.kind === 'numeric' && isExact(field.slot.type))
        ? field
        : undefined
    const isTyped = castTarget(node)?.startsWith('TIME') && isTemporal(type)
    const { kind, text } = literalOf(isTyped ? (node.child as Node) : node) ?? {}
    if (text === undefined || (kind !== 'STRING' && type.kind !== 'numeric')) return undefined
    let fits = true
    const widest: LogicalType = isTemporal(type) ? { kind: type.kind, precision: 9 } : { kind: 'numeric' }
    const value = parseColumn([text], widest, {
      zone: this.source.step.zone,
      round: false,
      misfit: () => (fits = false),
    })
    return fits && !value.outliers ? value : undefined
  }

  /** DuckDB reads a JSON number with a fraction as a double, so a fixed path into a column is followed outside it. */
  private json(node: Node, scope: Scope): Node | undefined {
    const read = jsonRead(node)
    const field = this.fieldOf(read?.from, scope)
    const kind = field?.slot.type.kind
    if (!read || !field || (kind !== 'json' && (kind !== 'text' || this.expectsBadJson))) return undefined
    const [type, label] = [{ kind: read.form }, field.column.name]
    const prepare: Operand['prepare'] = ([column], refuse) =>
      extractJson(column!, read.path, read.form, (row, reason) => refuse(row, reason, label))
    return this.use({ name: newSlot(type).name, label, type, inputs: [field.slot], prepare })
  }
}
