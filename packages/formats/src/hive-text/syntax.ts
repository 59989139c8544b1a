// The rules of Hive's LazySimpleSerDe: one separator for each level of nesting, no quotes, and perhaps an escape.
import { say, type LogicalType } from '@penstock/core'
import type { WriteOptions } from '../options.ts'
import { badSyntax, unescapeOption } from '../text/syntax.ts'

export interface Syntax {
  /** By level: between a line's fields, then between items, and so on. */
  readonly separators: readonly number[]
  /** -1 for none. */
  readonly escape: number
  readonly nullText: Buffer
}

/** Hive skips the control characters that text often holds. It uses the levels from 8 on only if the table says so. */
const DEEPER = [4, 5, 6, 7, 8, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29]

function byteOf(option: string | undefined, usual: number): number {
  if (!option) return usual
  const character = unescapeOption(option)
  if (character.length === 1 && character <= '\x7f' && !/[\r\n]/.test(character)) return character.charCodeAt(0)
  throw badSyntax(
    say(
      `A separator or an escape of Hive text must be one ASCII character and no line break, unlike ${JSON.stringify(option)}.`,
      `Hive 文本的分隔符和转义字符必须是换行符以外的单个 ASCII 字符，而不能是 ${JSON.stringify(option)}。`,
    ),
  )
}

type Options = Pick<WriteOptions, 'delimiter' | 'collectionDelimiter' | 'mapKeyDelimiter' | 'escape' | 'nullText'>

export function syntaxOf({
  delimiter,
  collectionDelimiter,
  mapKeyDelimiter,
  escape,
  nullText = '\\N',
}: Options): Syntax {
  return {
    separators: [byteOf(delimiter, 1), byteOf(collectionDelimiter, 2), byteOf(mapKeyDelimiter, 3), ...DEEPER],
    escape: byteOf(escape, -1),
    nullText: Buffer.from(nullText),
  }
}

/** How many separators a value of this type needs within itself. */
export function levelsOf(type: LogicalType): number {
  if (type.kind === 'array') return 1 + levelsOf(type.element)
  if (type.kind === 'map') return 2 + Math.max(levelsOf(type.key), levelsOf(type.value))
  return type.kind === 'struct' ? 1 + Math.max(0, ...type.fields.map((field) => levelsOf(field.type))) : 0
}

export function checkLevels(name: string, type: LogicalType, { separators }: Syntax): void {
  if (levelsOf(type) < separators.length) return
  throw badSyntax(
    say(
      `Column ${name} is nested deeper than the ${separators.length} levels of Hive text.`,
      `字段 ${name} 的嵌套超过了 Hive 文本支持的 ${separators.length} 层。`,
    ),
  )
}
