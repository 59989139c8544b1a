/** A JSON number as it was written, since a double would round it. */
export class JsonNumber {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }
}

export type JsonValue = null | boolean | string | JsonNumber | JsonValue[] | { [key: string]: JsonValue }

/** Undefined for text that is not JSON. */
export function readJson(text: string): JsonValue | undefined {
  const keepDigits = (_key: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === 'number' ? new JsonNumber(context?.source ?? String(value)) : value
  try {
    return JSON.parse(text, keepDigits) as JsonValue
  } catch {
    return undefined
  }
}

/** Compact text with sorted keys. `spell` can give numbers a spelling of its own. */
export function writeJson(value: JsonValue, spell: (number: string) => string = String): string {
  if (value instanceof JsonNumber) return spell(value.text)
  if (Array.isArray(value)) return `[${value.map((item) => writeJson(item, spell)).join(',')}]`
  if (value === null || typeof value !== 'object') return JSON.stringify(value)
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${writeJson(value[key]!, spell)}`)
  return `{${members.join(',')}}`
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},:]/gs

/**
 * The text of each item of a JSON list, or of each key and value of an object in turn. Unlike parsing, this keeps
 * the order of keys, repeated keys and the spelling of everything. The text must be valid JSON.
 */
export function jsonParts(text: string): string[] {
  const parts: string[] = []
  let [depth, start] = [0, 0]
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token[0] === '"') continue
    const opens = token === '[' || token === '{'
    if (depth === 1 && !opens) parts.push(text.slice(start, index).trim())
    if (depth === (opens ? 0 : 1)) start = index + 1
    if (opens) depth++
    else if (token === ']' || token === '}') depth--
  }
  return parts[0] === '' ? [] : parts
}
