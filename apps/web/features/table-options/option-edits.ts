// What else changes when one option of a form does.
import type { OptionField, RowKind, TableOptions } from '@penstock/core'

export type LiteralRow = readonly unknown[] | { readonly kind?: RowKind; readonly values: readonly unknown[] }

export const valuesOf = (row: LiteralRow): readonly unknown[] => ('length' in row ? row : row.values)
export const kindOf = (row: LiteralRow): RowKind => ('length' in row ? undefined : row.kind) ?? 'insert'

export function literalRow(values: readonly unknown[], kind: RowKind): LiteralRow {
  return kind === 'insert' ? values : { kind, values }
}

/** A job file may hold anything there. */
export function listOf<Item>(value: unknown): readonly Item[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'object' && item !== null) : []
}

export function literalText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** Whether its `when` holds. `inherited` applies where an option is left out, before its default. */
export function applies(
  { when }: OptionField,
  fields: readonly OptionField[],
  options: TableOptions,
  inherited: TableOptions = {},
): boolean {
  if (!when) return true
  const usual = fields.find(({ name }) => name === when.option)?.defaultValue
  return when.is.includes(String(options[when.option] ?? inherited[when.option] ?? usual))
}

/** Each value stays under its column, as columns are added, moved, edited or removed. */
function realigned(rows: readonly LiteralRow[], before: readonly object[], after: readonly object[]): LiteralRow[] {
  const places = after.map((column, place) =>
    before.includes(column) || before.length !== after.length ? before.indexOf(column) : place,
  )
  return rows.map((row) =>
    literalRow(
      places.map((place) => valuesOf(row)[place] ?? null),
      kindOf(row),
    ),
  )
}

/** Options that the change puts out of use go, since the form no longer shows them. */
export function withOption(
  fields: readonly OptionField[],
  options: TableOptions,
  inherited: TableOptions,
  name: string,
  value: unknown,
): TableOptions {
  const changed: Record<string, unknown> = { ...options, [name]: value }
  for (const field of fields) {
    if (field.when?.option === name && !applies(field, fields, changed, inherited)) changed[field.name] = undefined
    if (field.rowsOf === name && options[field.name] !== undefined)
      changed[field.name] = value && realigned(listOf(options[field.name]), listOf(options[name]), listOf(value))
  }
  return changed
}
