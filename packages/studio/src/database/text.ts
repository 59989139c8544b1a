/** Text that Postgres accepts: NUL becomes ␀, and half a surrogate pair the replacement character. */
export function storableText(text: string): string {
  return text.replaceAll('\0', '␀').toWellFormed()
}
