// The rewrites that depend on types. DuckDB divides exact numbers as doubles, and overflows in the type of the operands.
import { intRange, isExact, MAX_DECIMAL_DIGITS, say, scaleOf, type Exact, type LogicalType } from '@penstock/core'
import { functionName, nodesOf, quoteName, SqlError, type Duck, type SqlTable } from '@penstock/duckdb'
import { DEFAULT_SCALE } from './operands.ts'
import type { Source } from './source.ts'
import {
  argumentsOf,
  castTarget,
  lambdaParameters,
  literalOf,
  mapChildren,
  namesOf,
  print,
  template,
  withArguments,
  type Node,
} from './syntax.ts'

/** Up to this many digits DuckDB keeps a decimal in 64 bits, and a product of two such in no more. */
const NARROW_DIGITS = 18
/** The parameters of their lambdas are an element and its place. */
const OVER_ELEMENTS = /^(?:(?:list|array)_(?:transform|apply|filter)|apply|filter)$/
const MOST_REPEATED_NODES = 2_000
const FRACTION = String.raw`^\s*[-+]?(?:\d*\.\d*[1-9]\d*|[\d.]+[eE]-\d+)\s*$`

/** What a probe for a type selects from. It is left out within a lambda whose parameters' types are not known. */
interface Scope {
  readonly from?: string
  readonly parameters: readonly string[]
}

const digitsOf = (type: Exact): number => (type.kind === 'int' ? String(intRange(type)[1]).length : type.precision)
const decimal = (digits: number, scale: number): string => `decimal(${digits}, ${scale})`
/** With fewer digits, `decimal_division` overflows on the way to results that fit. */
const wide = (type: Exact): number => Math.max(digitsOf(type), NARROW_DIGITS + 1)

export class ExactArithmetic {
  private readonly source: Source
  private readonly duck: Duck
  private readonly table: SqlTable
  private readonly widensIntegers: boolean

  constructor(source: Source, duck: Duck, table: SqlTable, widensIntegers: boolean) {
    this.source = source
    this.duck = duck
    this.table = table
    this.widensIntegers = widensIntegers
  }

  async rewrite(given: Node, scope: Scope = { from: this.table.name, parameters: [] }): Promise<Node> {
    const node = await mapChildren(given, async (child) => {
      const parameters = lambdaParameters(child)
      return this.rewrite(child, parameters ? await this.within(given, parameters, scope) : scope)
    })
    if (node.class === 'CAST') return this.cast(node, scope)
    if (node.class === 'CONSTANT') return this.checkedLiteral(node)
    const [operator = '', operands] = [functionName(node), argumentsOf(node)]
    if (!/^(?:[-+*/%]|\/\/)$/.test(operator) || operands.length !== 2) return node
    const [a, b] = [await this.typeOf(operands[0]!, scope), await this.typeOf(operands[1]!, scope)]
    if (!a || !b || !isExact(a) || !isExact(b)) return node
    if (/[/%]/.test(operator) && Number(literalOf(operands[1])?.text) === 0)
      throw this.source.fault(say('This divides by zero in every row.', '每一行都会除以零。'), undefined, operands[1])
    const areIntegers = a.kind === 'int' && b.kind === 'int'
    if (operator === '/') return this.quotient(operands, a, b, DEFAULT_SCALE)
    if (operator === '//' && !areIntegers) return this.wholeQuotient(operands, b, scope)
    const overflowsEarly = areIntegers
      ? this.widensIntegers && /[-+*]/.test(operator) && a.bits < 64 && b.bits < 64
      : operator === '*' &&
        digitsOf(a) + digitsOf(b) > NARROW_DIGITS &&
        Math.max(digitsOf(a), digitsOf(b)) <= NARROW_DIGITS
    if (!overflowsEarly) return node
    const type = areIntegers ? 'bigint' : decimal(wide(a), scaleOf(a))
    return withArguments(node, [await template(this.duck, `$1::${type}`, operands[0]!), operands[1]!])
  }

  /** DuckDB would make a double of it. */
  private checkedLiteral(node: Node): Node {
    const { kind, text = '' } = literalOf(node)!
    if (
      (kind !== 'INTEGER' && kind !== 'NUMERIC') ||
      /e/i.test(text) ||
      text.replace(/\D/g, '').length <= MAX_DECIMAL_DIGITS
    )
      return node
    throw this.tooWide(node)
  }

  private tooWide(node: Node): Error {
    const message = say(
      `SQL computes with at most ${MAX_DECIMAL_DIGITS} digits.`,
      `SQL 最多只能以 ${MAX_DECIMAL_DIGITS} 位数字计算。`,
    )
    return this.source.fault(
      message,
      say('Use fewer, or a double such as 1e40.', '请减少位数，或改用 1e40 这样的双精度浮点数。'),
      node,
    )
  }

  private quotient(operands: readonly Node[], a: Exact, b: Exact, places: number): Promise<Node> {
    const room = MAX_DECIMAL_DIGITS - scaleOf(b)
    // The dividend's own places are kept too, while that leaves room for any 64-bit whole part.
    const scale = Math.min(places && Math.max(places, Math.min(scaleOf(a), room - 20)), room)
    const dividend = decimal(Math.max(1, Math.min(wide(a), room - scale + scaleOf(a))), scaleOf(a))
    const sql = `decimal_division($1::${dividend}, $2::${decimal(wide(b), scaleOf(b))}, ${scale})`
    return template(this.duck, sql, ...operands)
  }

  /** Towards zero, as for integers. */
  private async wholeQuotient(operands: readonly Node[], b: Exact, scope: Scope): Promise<Node> {
    // It repeats its operands, so nested ones double the tree each time.
    if (!nodesOf(operands).drop(MOST_REPEATED_NODES).next().done) {
      const remedy = say('Compute its parts as columns of their own.', '请把各部分拆成单独的计算字段。')
      throw this.source.fault(say('This // on decimals is nested too deeply.', '小数的 // 运算嵌套过深。'), remedy)
    }
    const multiple = await template(this.duck, '$1 - $1 % $2', ...operands)
    const type = await this.typeOf(multiple, scope)
    if (type && isExact(type)) return this.quotient([multiple, operands[1]!], type, b, 0)
    throw this.source.fault(
      say('These decimals have too many digits between them for //.', '这两个小数的位数过多，无法使用 //。'),
      say('Cast them to narrower decimals.', '请先转换为位数更少的小数。'),
    )
  }

  private async cast(node: Node, scope: Scope): Promise<Node> {
    const target = castTarget(node)!
    if (
      /^(?:DECIMAL|NUMERIC|DEC)$/.test(target) &&
      !((node.type_expr as Node).children as unknown[] | undefined)?.length
    ) {
      const message = say(
        'A DECIMAL with no size would round to three places.',
        '未指定位数的 DECIMAL 会舍入到三位小数。',
      )
      throw this.source.fault(
        message,
        say('Give its size, as in DECIMAL(18, 2).', '请指定位数，例如 DECIMAL(18, 2)。'),
        node,
      )
    }
    if (target === 'BIGNUM' || target === 'VARINT') throw this.tooWide(node)
    if (!/INT(?:EGER|\d*)$|^(?:LONG|SHORT|SIGNED)$/.test(target)) return node
    const from = await this.typeOf(node.child as Node, scope)
    if (from?.kind !== 'text') return node
    // DuckDB would make 2 of '1.5'. Spoiling such text makes the cast fail, and its message then says why.
    const sql = `regexp_replace($1, '${FRACTION}', '\\0 (not a whole number)')`
    return { ...node, child: await template(this.duck, sql, node.child as Node) }
  }

  private async within(call: Node, parameters: readonly string[], scope: Scope): Promise<Scope> {
    const all = [...scope.parameters, ...parameters]
    const isKnown = scope.from && OVER_ELEMENTS.test(functionName(call) ?? '') && new Set(all).size === all.length
    if (!isKnown) return { parameters: all }
    const list = await print(this.duck, await this.rewrite(argumentsOf(call)[0]!, scope))
    const samples = parameters.map((name, i) => `${i === 0 ? `(${list})[1]` : '1::bigint'} as ${quoteName(name)}`)
    return { from: `(select *, ${samples.join(', ')} from ${scope.from})`, parameters: all }
  }

  /** Undefined for an expression that is not valid, which binding the whole will report. */
  private async typeOf(node: Node, { from }: Scope): Promise<LogicalType | undefined> {
    const name = namesOf(node)?.join('.')
    const known = this.table.fields.find((field) => field.name === name)?.type
    if (known) return known
    const { kind, text = '' } = literalOf(node) ?? {}
    if (kind === 'INTEGER' && text.length < 10) return { kind: 'int', bits: 32 }
    if (from === undefined) return undefined
    try {
      const [column] = await this.duck.describe(`select ${await print(this.duck, node)} from ${from}`, [this.table])
      return column!.sqlType.endsWith('HUGEINT')
        ? { kind: 'decimal', precision: MAX_DECIMAL_DIGITS, scale: 0 }
        : column!.type
    } catch (error) {
      if (error instanceof SqlError) return undefined
      throw error
    }
  }
}
