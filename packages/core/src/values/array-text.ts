import { isNested, type LogicalType } from '../types.ts'
import { writeJson, type JsonValue } from './json.ts'

/** One element of an array's JSON text, from its canonical text. */
export function jsonElement(text: string | null, type: LogicalType): string {
  if (text === null) return 'null'
  const { kind } = type
  const isNumber = (kind === 'int' || kind === 'float' || kind === 'decimal' || kind === 'numeric') && /\d$/.test(text)
  return isNumber || kind === 'boolean' || kind === 'json' || isNested(type) ? text : JSON.stringify(text)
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

/** An array element's canonical text, from its JSON. */
export function elementText(item: JsonValue, { kind }: LogicalType): string | null {
  return item === null || (typeof item === 'string' && kind !== 'json') ? item : writeJson(item)
}

/** The SQL literal of nested JSON lists. */
export function jsonToLiteral(value: JsonValue, element: LogicalType): string {
  if (!Array.isArray(value)) return literalElement(elementText(value, element))
  return `{${value.map((item) => jsonToLiteral(item, element)).join(',')}}`
}

const LITERAL_ELEMENT = /"((?:[^"\\]|\\.)*)"|[^\s{},"](?:[^{},"]*[^\s{},"])?/gs

/** An SQL array literal of any shape, with its elements replaced. `change` gets them all at once, in order. */
export function mapLiteral(literal: string, change: (items: (string | null)[]) => (string | null)[]): string {
  const start = Math.max(literal.indexOf('{'), 0)
  const body = literal.slice(start)
  const items = Array.from(body.matchAll(LITERAL_ELEMENT), ([bare, quoted]) =>
    /^null$/i.test(bare) ? null : (quoted ?? bare).replace(/\\(.)/gs, '$1'),
  )
  const changed = change(items).values()
  return literal.slice(0, start) + body.replace(LITERAL_ELEMENT, () => literalElement(changed.next().value ?? null))
}
