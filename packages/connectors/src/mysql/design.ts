import { listNames, say, type ColumnSchema, type Localized, type TableDesign, type TableSchema } from '@penstock/core'
import { ddlText, designedSchema, plainIndexes, unknownType } from '../sql/design.ts'
import type { SqlText } from '../sql/dialect.ts'
import type { MysqlSession } from './session.ts'
import { literal, quote } from './text.ts'
import { baseName, isPortable, nativeTypeFor, parseType } from './types.ts'

const MAX_KEY_BYTES = 3_072
/** The server's 65,535, less room for NULL bits and lengths. */
const MAX_ROW_BYTES = 64_000
/** InnoDB's share of a 16 KB page for one row, likewise. */
const MAX_PAGE_BYTES = 7_800
const MAX_COLUMN_COMMENT = 1_024
const MAX_TABLE_COMMENT = 2_048
/** Where case, accents and trailing spaces all count, as they do in other systems. */
const EXACT_COLLATIONS = ['utf8mb4_0900_bin', 'utf8mb4_nopad_bin', 'utf8mb4_bin']

function commentClause(comment: string | undefined, most: number): string {
  return comment ? ` COMMENT ${literal(Array.from(comment).slice(0, most).join(''))}` : ''
}

export function columnDefinition({ name, nativeType, collation, nullable, comment }: ColumnSchema): string {
  const collate = collation ? ` COLLATE ${quote(collation)}` : ''
  return `${quote(name)} ${nativeType}${collate} ${nullable ? 'NULL' : 'NOT NULL'}${commentClause(comment, MAX_COLUMN_COMMENT)}`
}

/** The primary key is part of it, since InnoDB stores rows in key order and would rebuild the table to add one. */
export function createTable(
  what: string,
  { columns, primaryKey, comment }: Pick<TableSchema, 'columns' | 'primaryKey' | 'comment'>,
): string {
  const lines = columns.map(columnDefinition)
  if (primaryKey.length > 0) lines.push(`PRIMARY KEY (${primaryKey.map(quote).join(', ')})`)
  const options = `ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4${commentClause(comment, MAX_TABLE_COMMENT)}`
  return `CREATE ${what} (\n  ${lines.join(',\n  ')}\n) ${options}`
}

/** The statement that adds the other keys, if there are any. */
export function addKeys(name: string, table: TableSchema): string[] {
  const keys = [
    ...table.uniqueKeys.map((columns, i) => `ADD UNIQUE unique_${i + 1} (${columns.map(quote).join(', ')})`),
    ...plainIndexes(table).map((column, i) => `ADD INDEX index_${i + 1} (${quote(column)})`),
  ]
  return keys.length > 0 ? [`ALTER TABLE ${name} ${keys.join(', ')}`] : []
}

/** The most bytes that a value takes in a row or a key; Infinity for one stored apart. */
function storedBytes({ type, nativeType, collation = 'utf8mb4' }: ColumnSchema): number {
  if (/^(?:enum|set)\(/.test(nativeType)) return 8
  if (type.kind === 'binary') return type.length ?? Infinity
  if (type.kind === 'json') return Infinity
  if (type.kind !== 'text') return type.kind === 'decimal' || type.kind === 'numeric' ? 30 : 8
  const characterBytes = /^(?:latin|ascii)/.test(collation) ? 1 : /^utf8(?:mb3)?_/.test(collation) ? 3 : 4
  return (type.length ?? Infinity) * characterBytes
}

class TableDraft {
  readonly columns: ColumnSchema[] = []
  readonly notices: Localized[] = []
  private readonly isMariaDb: boolean

  constructor(isMariaDb: boolean) {
    this.isMariaDb = isMariaDb
  }

  typed(column: ColumnSchema, nativeType: string, collation: string | undefined): ColumnSchema {
    const { name, nullable, comment } = column
    const parsed = parseType(nativeType, collation, this.isMariaDb)
    if (!parsed) throw unknownType(name, nativeType, 'MySQL')
    const hasCollation = /^(?:\w*char|\w*text|enum|set)$/.test(baseName(nativeType))
    return { name, nullable, comment, nativeType, ...parsed, collation: hasCollation ? collation : undefined }
  }

  /** Shortens a primary key's long columns until the key fits. A longer value is then rejected, never cut. */
  fitKey(key: readonly string[]): void {
    const parts = this.columns
      .filter(({ name }) => key.includes(name))
      .sort((a, b) => storedBytes(a) - storedBytes(b) || 0)
    let room = MAX_KEY_BYTES
    for (const [i, column] of parts.entries()) {
      const share = Math.floor(room / (parts.length - i))
      room -= Math.min(storedBytes(column), share)
      if (storedBytes(column) <= share) continue
      this.change(column, column.type.kind === 'binary' ? `varbinary(${share})` : `varchar(${share >> 2})`)
    }
  }

  /** Moves the widest columns out of the row until it fits. */
  fitRow(keep: readonly string[]): void {
    const total = (most: number): number =>
      this.columns.reduce((sum, column) => sum + (storedBytes(column) > most ? 24 : storedBytes(column) + 2), 0)
    const isMovable = (column: ColumnSchema, most: number): boolean =>
      /^(?:var)?(?:char|binary)\(/.test(column.nativeType) && !keep.includes(column.name) && storedBytes(column) <= most
    // InnoDB moves a value out of its page only if the column can exceed 255 bytes.
    for (const [limit, most] of [
      [MAX_ROW_BYTES, 65_535],
      [MAX_PAGE_BYTES, 255],
    ] as const) {
      const movable = this.columns
        .filter((column) => isMovable(column, most))
        .sort((a, b) => storedBytes(b) - storedBytes(a))
      for (const column of movable) {
        if (total(most) > limit && storedBytes(column) > 24)
          this.change(column, column.type.kind === 'binary' ? 'blob' : 'text')
      }
    }
  }

  holdsKey(key: readonly string[]): boolean {
    const bytes = this.columns
      .filter(({ name }) => key.includes(name))
      .reduce((sum, column) => sum + storedBytes(column), 0)
    if (bytes <= MAX_KEY_BYTES) return true
    const list = listNames(key)
    this.notices.push(
      say(
        `The unique key on ${list} is too long for MySQL and is left out.`,
        `唯一键（${list}）超出 MySQL 的长度限制，未创建。`,
      ),
    )
    return false
  }

  private change(column: ColumnSchema, nativeType: string): void {
    this.columns[this.columns.indexOf(column)] = this.typed(column, nativeType, column.collation)
  }
}

export function mysqlDesigner(
  text: SqlText,
): (session: MysqlSession, wanted: TableSchema, types: ReadonlyMap<string, string>) => Promise<TableDesign> {
  let known: Set<string | null> | undefined
  return async (session, wanted, types) => {
    const collations = (known ??= new Set(
      (await session.query('select collation_name from information_schema.collations')).flat(),
    ))
    const { isMariaDb } = session.server
    const draft = new TableDraft(isMariaDb)
    const keyed = [...wanted.primaryKey, ...wanted.uniqueKeys.flat()]
    const sameFamily = wanted.connector === 'mysql'
    for (const column of wanted.columns) {
      const { name, type, nativeType, collation } = column
      const keepsType = sameFamily && !column.madeType && isPortable(column, isMariaDb)
      const chosen = types.get(name) ?? (keepsType ? nativeType : nativeTypeFor(type))
      const exact = keyed.includes(name) ? EXACT_COLLATIONS.find((candidate) => collations.has(candidate)) : undefined
      draft.columns.push(draft.typed(column, chosen, sameFamily && collations.has(collation ?? '') ? collation : exact))
    }
    draft.fitKey(wanted.primaryKey)
    const uniqueKeys = wanted.uniqueKeys.filter((key) => draft.holdsKey(key))
    draft.fitRow([...wanted.primaryKey, ...uniqueKeys.flat(), ...wanted.indexed])
    const schema = designedSchema('mysql', { ...wanted, uniqueKeys }, draft.columns)
    const name = text.table(schema.name)
    return {
      schema,
      ddl: ddlText([createTable(`TABLE ${name}`, schema), ...addKeys(name, schema)]),
      notices: draft.notices,
    }
  }
}
