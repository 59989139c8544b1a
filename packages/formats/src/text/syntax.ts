// The bytes that give delimited text its shape.
import { PenstockError, say, type Localized } from '@penstock/core'

export const LF = 0x0a
export const CR = 0x0d
export const SPACE = 0x20
export const BYTE_ORDER_MARK = Buffer.from('\uFEFF')

/** The characters that an option such as `\t` or `\x01` spells. */
export function unescapeOption(text: string): string {
  return text.replace(
    /\\(?:t|x([\da-f]{2})|u([\da-f]{4})|([0-3][0-7]{2}))/gi,
    (_, x?: string, u?: string, o?: string) =>
      String.fromCharCode(o ? Number.parseInt(o, 8) : Number.parseInt(x ?? u ?? '9', 16)),
  )
}

export function badSyntax(what: Localized): PenstockError {
  return new PenstockError('invalid', what, say('Change these options.', '请修改这些选项。'))
}

export function matchesAt(bytes: Uint8Array, at: number, wanted: Uint8Array): boolean {
  for (let i = 0; i < wanted.length; i++) if (bytes[at + i] !== wanted[i]) return false
  return true
}

/** By byte: 1 for those given. A negative one stands for none. */
export function byteSet(bytes: Iterable<number>): Uint8Array {
  const set = new Uint8Array(256)
  for (const byte of bytes) if (byte >= 0) set[byte] = 1
  return set
}
