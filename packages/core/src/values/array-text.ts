import type { LogicalType } from '../types.ts'

/** One element of an array's JSON text, from its canonical text. */
export function jsonElement(text: string | null, { kind }: LogicalType): string {
  if (text === null) return 'null'
  const isNumber = (kind === 'int' || kind === 'float' || kind === 'decimal' || kind === 'numeric') && /\d$/.test(text)
  return isNumber || kind === 'boolean' || kind === 'json' ? text : JSON.stringify(text)
}

/** One element of an SQL array literal, the text that a `shaped-array` outlier has. */
export function literalElement(text: string | null): string {
  return text === null ? 'NULL' : `"${text.replace(/["\\]/g, '\\$&')}"`
}

/** Nested JSON lists from a literal made of `literalElement`s; undefined if it has its own bounds, which JSON lacks. */
export function literalToJson(literal: string, element: LogicalType): string | undefined {
  if (!literal.startsWith('{')) return undefined
  return literal.replace(/"((?:[^"\\]+|\\.)*)"|NULL|[{}]/gs, (token, quoted: string | undefined) => {
    if (quoted !== undefined) return jsonElement(quoted.replace(/\\(.)/gs, '$1'), element)
    if (token === 'NULL') return 'null'
    return token === '{' ? '[' : ']'
  })
}
