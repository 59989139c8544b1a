// Text within a workbook. Beside XML's entities, it has _xHHHH_ for the characters that XML cannot hold.

export function unescapeText(text: string): string {
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
}

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\r': '&#13;' }

const UNWRITABLE = String.raw`\0-\x08\x0b-\x1f\ufffe\uffff`
/** An underscore is escaped where it would start an escape, which the next character's own escape may complete. */
const NEEDS_ESCAPE = new RegExp(`[&<>${UNWRITABLE}]|_(?=x[0-9A-Fa-f]{4}[_${UNWRITABLE}])`, 'g')

/** For the text of an element. A bare carriage return would be read as a line feed. */
export function escapeText(text: string): string {
  return text.replace(
    NEEDS_ESCAPE,
    (found) => ENTITIES[found] ?? `_x${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  )
}
