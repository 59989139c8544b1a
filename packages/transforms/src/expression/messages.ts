import type { Operand } from '../rows/ops.ts'

/** Lists of overloads, and advice about settings that a user cannot change. */
const NOISE = /\s*Candidate (?:functions|bindings):.*|,? or SET \w+ ?=.*| when casting from source column \S+/gs

/** One of DuckDB's messages, with the user's names for columns. */
export function inUsersWords(detail: string, operands: readonly Operand[]): string {
  const labels = new Map(operands.map(({ name, label }) => [name, label]))
  return detail
    .replace(NOISE, '')
    .replace(/(?:operands\w*\.)?(slot_\d+_\w*)/g, (whole, name: string) => labels.get(name) ?? whole)
    .replace(/\s*\n\s*/g, ' ')
    .replace(/(?<![.!?])$/, '.')
}
