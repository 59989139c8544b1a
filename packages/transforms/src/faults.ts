// Faults in a transform's settings, placed so that the editor can mark them.
import {
  findByName,
  listNames,
  PenstockError,
  say,
  type ColumnSchema,
  type Localized,
  type TableSchema,
} from '@penstock/core'
import type { Path, Step } from './step.ts'

/** A stretch of a setting's text, in UTF-16 units. */
export interface Span {
  readonly offset?: number
  readonly length?: number
}

type At = Pick<Step, 'node' | 'filled'>

/** The setting's text before it was trimmed. */
function textAt({ node }: At, path: Path): string {
  return String(path.reduce<unknown>((inner, key) => (inner as Record<string, unknown>)?.[key], node.options))
}

/** Parameters change a text's length, so only a span before the first or after the last of them can be placed. */
function asTyped(step: At, path: Path, { offset, length = 1 }: Span): Span {
  if (offset === undefined) return {}
  const filled = textAt(step, path)
  const written = step.filled.get(path.join('.')) ?? filled
  const start = Math.min(offset + filled.length - filled.trimStart().length, filled.trimEnd().length - 1)
  const span = { offset: start, length: Math.max(1, Math.min(length, filled.length - start)) }
  if (written.startsWith(filled.slice(0, start + span.length))) return span
  return written.endsWith(filled.slice(start)) ? { ...span, offset: start + written.length - filled.length } : {}
}

/** `span` counts in the text that the step was given: trimmed, and with its parameters filled. */
export function fault(step: At, path: Path, message: Localized, remedy?: Localized, span: Span = {}): PenstockError {
  const at = { node: step.node.id, path: ['options', ...path], ...asTyped(step, path, span) }
  return new PenstockError('invalid', message, remedy, at)
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, i) => i)
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1]
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(row[j]! + Number(a[i] !== b[j]), row[j + 1]! + 1, next[j]! + 1))
    row = next
  }
  return row[b.length]!
}

/** Names the nearest of `known`, or lists them where none is near. */
export function suggestion(name: string, known: readonly string[]): Localized {
  const wanted = name.slice(0, 255).toLowerCase()
  const distances = known.map((other) => editDistance(wanted, other.toLowerCase()))
  const least = Math.min(...distances)
  const nearest = known[distances.indexOf(least)]
  return 2 * least <= Math.min(wanted.length, nearest?.length ?? 0)
    ? say(`Did you mean "${nearest}"?`, `是否想用“${nearest}”？`)
    : say(`Choose from ${listNames(known)}.`, `可选：${listNames(known)}。`)
}

/** The column that a setting names, in any letter case where that leaves no doubt. */
export function columnAt(
  step: At,
  path: Path,
  table: Pick<TableSchema, 'name' | 'columns'>,
  name: string,
  span?: Span,
): ColumnSchema {
  const column = findByName(table.columns, name)
  if (column) return column
  const known = table.columns.map((other) => other.name)
  const message = say(`"${table.name}" has no column "${name}" here.`, `此处的“${table.name}”没有字段“${name}”。`)
  throw fault(step, path, message, suggestion(name, known), span)
}

export function nameTaken(step: At, path: Path, name: string): PenstockError {
  return fault(
    step,
    path,
    say(`There would be two columns named "${name}".`, `会出现两个名为“${name}”的字段。`),
    say('Choose another name, or rename or drop the other column first.', '请换一个名称，或先重命名、删除另一个字段。'),
  )
}
