// From the text of an expression to an operation.
import { mapLeaves, MAX_DECIMAL_DIGITS, say, typeText, type LogicalType } from '@penstock/core'
import { sqlType, SqlError, type Duck, type ResultColumn, type SqlTable } from '@penstock/duckdb'
import { originOf } from '../derive.ts'
import type { Field, RowDraft } from '../rows/draft.ts'
import { newSlot, type Operand, type SqlOp } from '../rows/ops.ts'
import { operandTable } from '../rows/statements.ts'
import type { Origin, Path } from '../step.ts'
import { ExactArithmetic } from './arithmetic.ts'
import { ColumnBinder } from './columns.ts'
import { evaluate } from './evaluate.ts'
import { checkImplicitCasts } from './implicit-casts.ts'
import { localName, Memo, withOwnNames } from './memo.ts'
import { inUsersWords } from './messages.ts'
import { computingType, hasNanos } from './operands.ts'
import { Source } from './source.ts'
import { print, type Node } from './syntax.ts'

export interface Compiled {
  readonly op: SqlOp
  readonly origin: Origin
  /** Set where the expression is one column and nothing else. */
  readonly copies?: Field
}

interface Bound {
  readonly tree: Node
  readonly sql: string
  readonly result: ResultColumn
}

/** In a WHERE, DuckDB refuses aggregates and unnest, also those within its macros. */
async function bound(duck: Duck, tree: Node, table: SqlTable): Promise<Bound> {
  const sql = await print(duck, tree)
  const [result] = await duck.describe(`select ${sql} from ${table.name} where (${sql}) is null`, [table])
  return { tree, sql, result: result! }
}

/** Binds the text as it was written, since only that gives the place of a fault in it. */
async function placed(
  error: SqlError,
  source: Source,
  duck: Duck,
  read: ReadonlySet<Field>,
  operands: readonly Operand[],
): Promise<Error> {
  const fields = [...read].map(({ column }) => ({ name: column.name, type: computingType(column.type) }))
  if (new Set(fields.map(({ name }) => name.toLowerCase())).size === fields.length) {
    const before = `select 1 ${fields.length > 0 ? 'from input ' : ''}where (`
    try {
      await duck.describe(`${before}${source.text}\n) is null`, fields.length > 0 ? [{ name: 'input', fields }] : [])
    } catch (own) {
      if (own instanceof SqlError) return source.sqlFault(own, inUsersWords(own.detail, []), before.length)
    }
  }
  return source.sqlFault(error, inUsersWords(error.detail, operands))
}

function resultType({ type, sqlType: name }: ResultColumn): LogicalType {
  if (name.endsWith('HUGEINT')) return { kind: 'decimal', precision: MAX_DECIMAL_DIGITS, scale: 0 }
  return name === 'INTERVAL' ? { kind: 'duration', precision: 6 } : type
}

/** An INTERVAL that has left DuckDB no longer tells days from hours. */
function staysInSql(type: LogicalType): boolean {
  let stays = true
  mapLeaves(type, (leaf) => {
    stays &&= leaf.kind !== 'numeric' && leaf.kind !== 'duration' && !hasNanos(leaf)
    return leaf
  })
  return stays
}

interface Checked {
  /** Over the local names of its operands. */
  readonly sql: string
  readonly type: LogicalType
  readonly varies: boolean
}

const [trees, results] = [new Memo<Node>(), new Memo<Checked>()]

async function check(
  source: Source,
  duck: Duck,
  written: Node,
  tree: Node,
  operands: readonly Operand[],
): Promise<Checked> {
  const table = operandTable('operands', operands)
  const exact = async (widensIntegers: boolean): Promise<Bound> =>
    bound(duck, await new ExactArithmetic(source, duck, table, widensIntegers).rewrite(tree), table)
  // Some functions take an INTEGER and no BIGINT.
  const {
    tree: final,
    sql,
    result,
  } = await exact(true).catch((error: unknown) => (error instanceof SqlError ? exact(false) : Promise.reject(error)))
  await checkImplicitCasts(source, duck, written, final, table)
  const varies = await duck.varies(written)
  if (operands.length === 0 && !varies) await evaluate(duck, `(${sql}) is null`)
  const type = resultType(result)
  return { sql: `cast(${sql} as ${sqlType(type)})`, type, varies }
}

/** Every fault that does not depend on a row's values is thrown here. */
export async function compileExpression(draft: RowDraft, path: Path, text: string): Promise<Compiled> {
  const { step } = draft
  const [source, duck] = [new Source(step, path, text), await step.duck()]
  const written = await trees.get(text, () => source.parse(duck))
  const binder = new ColumnBinder(source, draft, duck, written)
  const tree = await binder.bind(written)
  const { operands, fields } = binder
  const local = operands.map((operand, place) => ({ ...operand, name: localName(place) }))
  const key = JSON.stringify([text, step.zone.name, local.map(({ type }) => type), tree])
  const { sql, type, varies } = await results
    .get(key, () => check(source, duck, written, tree, local))
    .catch(async (error: unknown) => {
      throw error instanceof SqlError ? await placed(error, source, duck, fields, local) : error
    })
  const from = [...fields].map(({ column }) => column)
  const output = newSlot(type, staysInSql(type))
  return {
    op: { kind: 'sql', sql: withOwnNames(sql, operands), operands, output, onFailure: 'reject', text },
    origin: { ...originOf(step, { [path.join('.')]: text }, from), ...(varies && { varies }) },
    copies: binder.fieldOf(written),
  }
}

export async function compileCondition(draft: RowDraft, path: Path, text: string): Promise<Compiled> {
  const compiled = await compileExpression(draft, path, text)
  const { type } = compiled.op.output
  if (type.kind === 'boolean') return compiled
  throw new Source(draft.step, path, text).fault(
    say(
      `A condition must be true or false, and this is ${typeText(type)}.`,
      `条件的结果必须是真或假，而这里是 ${typeText(type)}。`,
    ),
    say('Compare it with something, as in amount > 0.', '请把它与某个值比较，例如 amount > 0。'),
  )
}
