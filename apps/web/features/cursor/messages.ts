import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const cursorMessages = {
  cursor: say('Cursor', '增量字段'),
  cursorOf: (table: string) => say(`Cursor of ${table}`, `${table} 的增量字段`),
  help: say(
    'A cursor is a timestamp, date or integer column that rises when a row is written.',
    '增量字段是随数据写入而增大的时间戳、日期或整数字段。',
  ),
  forAll: say('Cursor for all tables', '所有表的增量字段'),
  choose: say('Choose', '请选择'),
  inTables: (count: number) => say(`in ${plural(count, 'table')}`, `${formatCount(count)} 张表含此字段`),
  useSuggestions: say('Use suggestions', '使用推荐字段'),
  use: (column: string) => say(`Use ${column}`, `使用 ${column}`),
  suggested: say('Suggested', '推荐'),
  noCandidate: say('No usable column', '没有可用字段'),
  unusable: say('Not a cursor of this table', '此表没有该可用字段'),
  unindexed: say('No index', '无索引'),
  unindexedHelp: say(
    'The cursor has no index in the source, so each run scans the whole table.',
    '增量字段在源表中没有索引，每次运行都会扫描全表。',
  ),
  indexed: say('Indexed', '有索引'),
  targetField: say('Target field', '目标表字段'),
  targetFieldOf: (table: string) => say(`Target field of ${table}`, `${table} 的目标表字段`),
  newTargetHelp: say(
    'The table is created with this field. Rename it in the field mapping.',
    '创建目标表时将生成该字段，可在“字段映射”中改名。',
  ),
  notMapped: say('Not mapped', '未映射'),
  lookback: say('Lookback', '回溯范围'),
  lookbackOf: (table: string) => say(`Lookback of ${table}`, `${table} 的回溯范围`),
  defaultLookback: say('Default lookback', '默认回溯范围'),
  defaultLookbackIn: (unit: string) => say(`Default lookback in ${unit}`, `默认回溯范围（${unit}）`),
  lookbackHelp: say(
    'Lookback finds late commits. Make it outlast your longest transaction.',
    '回溯用于找回延迟提交的行，应长于最长的事务。',
  ),
  seconds: say('seconds', '秒'),
  days: say('days', '天'),
  steps: say('steps', '步'),
  tally: (ready: number, tables: number) =>
    say(
      `Cursor chosen for ${formatCount(ready)} of ${plural(tables, 'table')}`,
      `共 ${formatCount(tables)} 张表，${formatCount(ready)} 张已选择增量字段`,
    ),
  lacking: (count: number) => say(`${formatCount(count)} without one`, `${formatCount(count)} 张未选择`),
  needsDefault: say(
    'A whole-database job needs a cursor for all tables, which new tables will use.',
    '整库迁移需要设置“所有表的增量字段”，供以后新增的表使用。',
  ),
} satisfies Catalog
