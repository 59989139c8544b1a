// CSV bytes into records: RFC 4180, with any line end, and with spaces allowed around a quoted field.
import { say, type Localized } from '@penstock/core'
import type { InputFile } from '../format.ts'
import { shown } from '../text/messages.ts'
import { checkWidth, unclosedQuote, type Records, type Splitter } from '../text/records.ts'
import { byteSet, CR, LF, matchesAt, SPACE } from '../text/syntax.ts'
import type { Dialect } from './dialect.ts'

function strayQuote(field: string): Localized {
  return say(
    `${shown(field)} goes on after its closing quote. If quotes are ordinary characters in this file, set the "quote" option to nothing (in a URL, ?quote=); if a backslash escapes them, set "escape".`,
    `${shown(field)} 在闭合引号之后还有内容。如果此文件中的引号只是普通字符，请将 quote 选项设为空（URL 中写作 ?quote=）；如果引号以反斜杠转义，请设置 escape。`,
  )
}

class CsvSplitter {
  private readonly file: Pick<InputFile, 'name'>
  private readonly dialect: Dialect
  private readonly endsBare: Uint8Array
  private readonly endsQuoted: Uint8Array
  private readonly escapable: Uint8Array
  /** A space, unless it starts the separator. */
  private readonly padding: number
  /** Line breaks so far in the block. */
  private line = 0
  /** Fields that hold escapes, each followed by the byte that escapes a quote in it. */
  private escaped: number[] = []

  constructor(file: Pick<InputFile, 'name'>, dialect: Dialect) {
    const { delimiter, quote, escape } = dialect
    this.file = file
    this.dialect = dialect
    this.endsBare = byteSet([delimiter[0]!, escape, CR, LF])
    this.endsQuoted = byteSet([quote, escape, CR, LF])
    this.escapable = byteSet([delimiter[0]!, quote, escape, CR, LF])
    this.padding = delimiter[0] === SPACE ? -1 : SPACE
  }

  split(records: Records, isLast: boolean): number {
    const { bytes } = records
    const { delimiter, quote, nullText, trim } = this.dialect
    const { endsBare, padding } = this
    const end = bytes.length - 1
    const separator = delimiter.length === 1 && nullText.length === 0 && !trim ? delimiter[0]! : -1
    let [at, used, field] = [0, 0, 0]
    this.line = 0
    this.escaped = []
    while (used < end) {
      const start = at
      let byte = bytes[at]!
      if (byte !== quote && byte !== padding) {
        while (endsBare[byte] === 0) byte = bytes[++at]!
        if (byte === separator) {
          records.setField(field++, start, at > start ? at - start : -1)
          if ((field & 0x3fff) === 0) checkWidth(this.file, records, field)
          at++
          continue
        }
      }
      at = this.readField(records, field++, start, at, isLast)
      // A CR at the very end may be half of a line end.
      if (!isLast && at >= (bytes[at] === CR ? end - 1 : end)) break
      if (bytes[at] === LF || bytes[at] === CR) {
        used = at += bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1
        checkWidth(this.file, records, field)
        records.endRecord(field, ++this.line)
      } else {
        checkWidth(this.file, records, field)
        at += delimiter.length
      }
    }
    this.unescape(records)
    return Math.min(used, end)
  }

  /** Any field, of which the bytes before `from` are plain. Gives where it ends. */
  private readField(records: Records, field: number, start: number, from: number, isLast: boolean): number {
    const { bytes } = records
    const { quote, nullText, trim } = this.dialect
    let first = start
    while (bytes[first] === this.padding) first++
    if (bytes[first] === quote) return this.readQuoted(records, field, first, isLast)
    const end = this.bareEnd(bytes, field, from)
    let last = end
    if (trim) while (last > first && bytes[last - 1] === SPACE) last--
    else first = start
    const isNull = last - first === nullText.length && matchesAt(bytes, first, nullText)
    records.setField(field, first, isNull ? -1 : last - first)
    return end
  }

  private bareEnd(bytes: Buffer, field: number, from: number): number {
    const { delimiter, escape } = this.dialect
    const { endsBare } = this
    for (let at = from; ; at++) {
      while (endsBare[bytes[at]!] === 0) at++
      if (bytes[at] === escape) at = this.skipEscaped(bytes, field, at, -1)
      else if (bytes[at] === LF || bytes[at] === CR || matchesAt(bytes, at, delimiter)) return at
    }
  }

  private skipEscaped(bytes: Buffer, field: number, at: number, quote: number): number {
    if (at + 2 >= bytes.length) return at
    if (this.escaped.at(-2) !== field) this.escaped.push(field, quote)
    this.countBreak(bytes, at + 1)
    return at + 1
  }

  private countBreak(bytes: Buffer, at: number): void {
    if (bytes[at] === LF || (bytes[at] === CR && bytes[at + 1] !== LF)) this.line++
  }

  private readQuoted(records: Records, field: number, opening: number, isLast: boolean): number {
    const { bytes } = records
    const { delimiter, quote, escape } = this.dialect
    const { endsQuoted, line } = this
    const end = bytes.length - 1
    let at = opening + 1
    for (; ; at++) {
      while (endsQuoted[bytes[at]!] === 0) at++
      if (at === end) {
        if (isLast) throw unclosedQuote(this.file, records.firstLine + line)
        records.openQuote = line
        return end
      }
      if (bytes[at] === quote && bytes[at + 1] !== quote) break
      if (bytes[at] === quote || bytes[at] === escape) at = this.skipEscaped(bytes, field, at, quote)
      else this.countBreak(bytes, at)
    }
    records.setField(field, opening + 1, at - opening - 1)
    at++
    while (bytes[at] === this.padding) at++
    if (bytes[at] === LF || bytes[at] === CR || matchesAt(bytes, at, delimiter)) return at
    if (!isLast && at + delimiter.length > end) return end
    // Past a line break, there is no telling where the records around it end.
    if (this.line > line) throw unclosedQuote(this.file, records.firstLine + line)
    at = this.bareEnd(bytes, field, at)
    if (this.escaped.at(-2) === field) this.escaped.length -= 2
    records.setField(field, opening, at - opening)
    records.faults.set(records.count, strayQuote(bytes.toString('utf8', opening, Math.min(at, opening + 400))))
    return at
  }

  /** In place, and only in whole records: the rest is split again with the next block. */
  private unescape({ bytes, starts, lengths, firsts, count }: Records): void {
    const { escaped, escapable } = this
    const { escape } = this.dialect
    for (let i = 0; i < escaped.length && escaped[i]! < firsts[count]!; i += 2) {
      const [field, quote] = [escaped[i]!, escaped[i + 1]!]
      if (lengths[field]! < 0) continue
      const end = starts[field]! + lengths[field]!
      let to = starts[field]!
      for (let at = to; at < end; at++) {
        if ((bytes[at] === quote || bytes[at] === escape) && at + 1 < end && escapable[bytes[at + 1]!] === 1) at++
        bytes[to++] = bytes[at]!
      }
      lengths[field] = to - starts[field]!
    }
  }
}

export function csvSplitter(file: Pick<InputFile, 'name'>, dialect: Dialect): Splitter {
  const splitter = new CsvSplitter(file, dialect)
  return (records, isLast) => splitter.split(records, isLast)
}
