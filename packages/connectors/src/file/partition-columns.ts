// The columns that a table's folders name.
import { posix } from 'node:path'
import { findByName, parseTypeText, PenstockError, say, textsOf } from '@penstock/core'
import type { ColumnSchema, LogicalType } from '@penstock/core'
import { valueOf } from '../file-tables/fit-column.ts'
import { parsePartitionFolder } from '../file-tables/partition-names.ts'
import { plainColumn } from './table-note.ts'

const GUESSES: readonly LogicalType[] = [{ kind: 'int', bits: 64 }, { kind: 'date' }]

/** The partitions on the way from `base` down to a folder. */
export function partitionsOn(base: string, folder: string): Map<string, string | null> {
  const pairs = posix.relative(base, folder).split('/').map(parsePartitionFolder)
  return new Map(pairs.filter((pair) => pair !== undefined))
}

/** Only a type that spells every value back as it is, so that 007 stays 007. */
function guessType(values: ReadonlySet<string | null>): LogicalType {
  const texts = [...values].filter((text) => text !== null)
  const keeps = (type: LogicalType, text: string): boolean => {
    const value = valueOf(text, type)
    return value !== undefined && !value.outliers && textsOf(value)[0] === text
  }
  return GUESSES.find((type) => texts.length > 0 && texts.every((text) => keeps(type, text))) ?? { kind: 'text' }
}

function otherKeys(url: string, own: string, usual: string): PenstockError {
  return new PenstockError(
    'bad-file',
    say(
      `${url} is partitioned by (${own}), and the table’s other files by (${usual}).`,
      `${url} 的分区字段为（${own}），而该表其他文件的分区字段为（${usual}）。`,
    ),
    say('Move it, or choose the table’s files with a pattern.', '请移动该文件，或用通配符选择该表的文件。'),
  )
}

/** `known` columns, and the `types` option, say what the names of folders cannot. */
export function partitionColumns(
  base: string,
  paths: readonly string[],
  urlOf: (path: string) => string,
  known: readonly ColumnSchema[],
  types: Readonly<Record<string, string>> = {},
): ColumnSchema[] {
  const folders = new Map(paths.map((path) => [posix.dirname(path), path]))
  let values: Map<string, Set<string | null>> | undefined
  for (const [folder, path] of folders) {
    const own = partitionsOn(base, folder)
    values ??= new Map([...own.keys()].map((key) => [key, new Set()]))
    const [keys, usual] = [own, values].map((map) => [...map.keys()].join(', ')) as [string, string]
    if (keys !== usual) throw otherKeys(urlOf(path), keys, usual)
    for (const [key, value] of own) values.get(key)!.add(value)
  }
  return [...(values ?? [])].map(([key, texts]) => {
    const given = Object.hasOwn(types, key) ? parseTypeText(types[key]!) : undefined
    return plainColumn(key, given ?? findByName(known, key)?.type ?? guessType(texts))
  })
}
