import { formatCount, say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const storageMessages = {
  storage: say('Storage and partitions', '存储类型、字段分区'),
  storageOf: (table: string) => say(`Storage of ${table}`, `${table} 的存储配置`),
  storageOfAll: say('Storage of all tables', '所有表的存储配置'),
  sending: say('How rows are sent', '发送方式'),
  allSeriesHelp: say(
    'A table’s own storage group, in the field mapping, comes first.',
    '在“字段映射”中为单张表设置的存储组优先。',
  ),
  allHelp: say(
    'A table’s own settings come first. One that exists keeps its storage type and partitions.',
    '单张表自己的配置优先；已存在的表保持其存储类型和分区不变。',
  ),
  existsHelp: say(
    'The table exists, so it keeps its own storage type and partitions.',
    '目标表已存在，沿用其存储类型和分区。',
  ),
  allKeyedHelp: say(
    'A table’s own settings come first. One that exists keeps its key and types.',
    '单张表自己的配置优先；已存在的表保持其主键和类型不变。',
  ),
  keyedExistsHelp: (key: string) =>
    say(`The table exists, so it keeps its types and its key (${key}).`, `目标表已存在，沿用其类型和主键（${key}）。`),
  standard: say('Default', '默认'),
  rowsPerFile: (rows: number) => say(`${formatCount(rows)} rows a file`, `每个文件 ${formatCount(rows)} 行`),
  by: (keys: string) => say(`by ${keys}`, `按 ${keys} 分区`),
  useShared: say('Use the settings of all tables', '恢复为所有表的配置'),
  partitions: say('Partition fields', '字段分区'),
  partitionsHelp: say(
    'Each makes a level of folders, the first outermost.',
    '可设置多个分区；分区字段有先后顺序，依次生成各级目录。',
  ),
  keysHelp: say('Say what fills each of its partition fields.', '请为每个分区字段指定取值来源。'),
  add: say('Add partition', '添加分区'),
  numbered: (number: number) => say(`Partition ${number}`, `分区 ${number}`),
  moveUp: (number: number) => say(`Move partition ${number} up`, `上移分区 ${number}`),
  remove: (number: number) => say(`Remove partition ${number}`, `删除分区 ${number}`),
  name: say('Partition name', '分区字段名'),
  nameTaken: say('Another partition has this name.', '已有同名分区。'),
  becomes: (name: string) => say(`Becomes ${name}`, `实际名称为 ${name}`),
  from: say('Filled from', '取值方式'),
  mapped: say('Field mapping', '字段映射'),
  mappedHelp: say('Mapped like any other field.', '与其他字段一样，在“字段映射”中配置。'),
  column: say('Column', '字段'),
  datePart: say('Date part', '日期部分'),
  value: say('Parameter or value', '参数或固定值'),
  source: say('Source field', '源表字段'),
  pattern: say('Date pattern', '日期格式'),
  badPattern: say('Such as yyyy-MM-dd.', '例如 yyyy-MM-dd。'),
  example: say('Example folder', '目录示例'),
} satisfies Catalog
