import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const shardMessages = {
  shards: say('Shards', '分片'),
  shardsHelp: say(
    'Further databases with the same tables. Each table’s shards are merged into one target.',
    '表结构相同的其他数据库。同一张表的各个分片将合并到一张目标表。',
  ),
  add: say('Add shard', '添加分片'),
  numbered: (number: number) => say(`Shard ${number}`, `分片 ${number}`),
  remove: (number: number) => say(`Remove shard ${number}`, `移除分片 ${number}`),
  name: say('Shard name', '分片名称'),
  ownName: say('Shard name of the source above', '上方来源的分片名称'),
  nameHelp: say('Renaming a shard makes a new one, which loads in full.', '改名后将视为新的分片，并重新全量加载。'),
  nameTaken: say('Another shard has this name.', '已有同名分片。'),
  column: say('Shard column', '分片字段'),
  columnHelp: say(
    'Added to each target. It holds shard.table and leads the key.',
    '添加到目标表，取值为“分片.表名”，并作为主键的首列。',
  ),
  addPattern: say('Add pattern', '按通配符添加'),
  editPattern: (table: string) => say(`Edit pattern ${table}`, `编辑表名通配符 ${table}`),
  pattern: say('Pattern', '表名通配符'),
  patternHelp: say(
    '* is any text and ? one character. Each run merges all matching tables, in every shard, into one target.',
    '* 匹配任意文本，? 匹配单个字符。每次运行都会把各分片中所有匹配的表合并到一张目标表。',
  ),
  mergedNameHelp: say('The merged tables go by this name.', '合并后的表将以此作为源表名称。'),
  matching: say('Matching tables', '匹配的表'),
  matches: (count: number, place: string) =>
    say(`Matches ${plural(count, 'table')} in ${place}`, `在 ${place} 中匹配 ${formatCount(count)} 张表`),
} satisfies Catalog
