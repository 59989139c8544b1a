// Every name and value that reaches HiveQL passes through here.

export function quote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``
}

/**
 * Octal escapes mean the same to every version. `$` would start a variable, and a line break or `;` can mislead the
 * code that strips comments and splits commands before a statement is parsed.
 */
export function literal(text: string): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`
  // oxlint-disable-next-line no-control-regex
  return `'${text.replace(/[\0-\x1f\x7f'"\\$;]/g, octal)}'`
}

export function tableName(database: string, table: string): string {
  return `${quote(database)}.${quote(table)}`
}

/** What a query goes by in a statement. Hive joins it to the names of its columns with a dot. */
export function alias(name: string): string {
  return name.replace(/[.:$]/g, '_')
}

/** For where Hive takes the quotes off a value and undoes no escape. Undefined if the value cannot do without one. */
export function verbatim(text: string): string | undefined {
  const mark = ["'", '"'].find((candidate) => !text.includes(candidate))
  return mark === undefined || /[\\\p{Cc}]|\$\{/u.test(text) ? undefined : mark + text + mark
}
