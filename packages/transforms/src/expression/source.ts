// An expression as the user wrote it.
import { say, type Localized, type PenstockError } from '@penstock/core'
import { nodesOf, spanIn, SqlError, type Duck } from '@penstock/duckdb'
import { fault, type Span } from '../faults.ts'
import type { Path, Step } from '../step.ts'
import { inUsersWords } from './messages.ts'
import type { Node } from './syntax.ts'

const BEFORE = 'select '
/** Far above what is written by hand. An IN list may be of any length. */
const MOST_CALLS = 2_000

const USE_SQL = say('Use the SQL transform for that.', '请改用 SQL 转换。')

const REFUSED: Readonly<Record<string, readonly [Localized, Localized]>> = {
  SUBQUERY: [
    say(
      'An expression sees one row, and cannot hold a query or read a table or file.',
      '表达式只能访问当前行，不能包含子查询，也不能读取表或文件。',
    ),
    say('Use IN for a list, and a lookup or a join for another table.', '列表请用 IN，其他表请用查找或关联。'),
  ],
  WINDOW: [
    say('An expression sees one row, so it cannot use a window function.', '表达式只能访问当前行，不能使用窗口函数。'),
    USE_SQL,
  ],
  STAR: [say('An expression must name each column that it reads.', '表达式必须写明所用的每个字段。'), USE_SQL],
  POSITIONAL_REFERENCE: [
    say('A column cannot be given by its place.', '不能按位置引用字段。'),
    say('Write its name.', '请写出字段名。'),
  ],
  PARAMETER: [
    say('This placeholder has no value.', '该占位符没有值。'),
    say('Write a job parameter as ${name}.', '作业参数请写作 ${name}。'),
  ],
}

const BINDER_FAULTS: readonly (readonly [RegExp, Localized, Localized])[] = [
  [
    /cannot contain aggregates/,
    say('An expression sees one row, so it cannot use an aggregate.', '表达式只能访问当前行，不能使用聚合函数。'),
    say('Use the Aggregate transform.', '请改用聚合转换。'),
  ],
  [
    /UNNEST not supported/,
    say(
      'An expression gives one value for each row, so it cannot unnest.',
      '表达式每行只能得到一个值，不能使用 unnest。',
    ),
    say('Use the Explode transform.', '请改用“展开为多行”。'),
  ],
  [
    /'json_extract\(\w+, BOOLEAN\)'/,
    say('-> takes all that follows it for its path.', '-> 会把其后的全部内容当作路径。'),
    say("Put brackets around it, as in (doc->'a'->>'b') = 'x'.", "请加上括号，例如 (doc->'a'->>'b') = 'x'。"),
  ],
  [
    /is a table function/,
    say('An expression cannot read a table or file.', '表达式不能读取表或文件。'),
    say('Read it with a source, and use a lookup or a join.', '请用来源节点读取，再使用查找或关联。'),
  ],
]

export class Source {
  readonly step: Step
  readonly path: Path
  readonly text: string
  /** The length of what stood before the text when it was parsed. */
  private readonly shift: number

  constructor(step: Step, path: Path, text: string, shift = BEFORE.length) {
    this.shift = shift
    this.step = step
    this.path = path
    this.text = text
  }

  /** Without a node, the whole expression is marked. */
  spanOf(node?: Node): Span {
    const { offset, length } = spanIn(
      this.text,
      Number(node?.query_location) - this.shift,
      Number(node?.query_location_length),
    )
    return offset !== undefined && length ? { offset, length } : { offset: 0, length: this.text.length }
  }

  fault(message: Localized, remedy: Localized | undefined, node?: Node): PenstockError {
    return fault(this.step, this.path, message, remedy, this.spanOf(node))
  }

  /** `shift` is the length of what stood before the text in the query. It is left out if the text did not stand there. */
  sqlFault(error: SqlError, detail: string, shift?: number): PenstockError {
    const offset = error.offset === undefined || shift === undefined ? -1 : error.offset - shift
    const span = offset >= 0 ? { offset, length: error.length } : this.spanOf()
    const known = BINDER_FAULTS.find(([pattern]) => pattern.test(detail))
    if (known) return fault(this.step, this.path, known[1], known[2], span)
    const { message, remedy } = error.problem
    const own = say(`The expression is not valid: ${detail}`, `表达式无效：${detail}`)
    return fault(this.step, this.path, remedy ? message : own, remedy, span)
  }

  private async parseWithin(duck: Duck, before: string, after: string): Promise<Node> {
    try {
      return await duck.parse(before + this.text + after)
    } catch (error) {
      if (!(error instanceof SqlError)) throw error
      const isAtEnd = (error.offset ?? 0) >= before.length + this.text.length
      throw this.sqlFault(error, isAtEnd ? 'it ends too soon.' : inUsersWords(error.detail, []), before.length)
    }
  }

  /** Bare, no bracket can be closed that was not opened. In brackets, there is no room for a clause or an alias. */
  async parse(duck: Duck): Promise<Node> {
    const bare = await this.parseWithin(duck, BEFORE, '\n')
    const [tree, ...others] = (bare.select_list ?? []) as Node[]
    const bracketed = await this.parseWithin(duck, `${BEFORE}(`, '\n)').catch(() => undefined)
    const inner = (bracketed?.select_list as Node[] | undefined)?.[0]
    if (!tree || others.length > 0 || tree.alias || inner?.class !== tree.class) {
      throw this.fault(
        say('This must be exactly one expression.', '这里只能写一个表达式。'),
        say(
          'Leave out SELECT, AS, FROM and any other clause, and commas and semicolons at its end.',
          '请去掉 SELECT、AS、FROM 等子句，以及末尾的逗号和分号。',
        ),
      )
    }
    let calls = 0
    for (const node of nodesOf(tree)) {
      const refused = REFUSED[String(node.class)]
      if (refused) throw this.fault(...refused, node)
      if (node.class === 'FUNCTION' && ++calls > MOST_CALLS) {
        const message = say(
          `An expression may have at most ${MOST_CALLS} calls and operators.`,
          `一个表达式最多只能有 ${MOST_CALLS} 个函数和运算符。`,
        )
        throw this.fault(message, say('Split it, or use a lookup.', '请拆分表达式，或改用查找。'))
      }
    }
    return tree
  }
}
