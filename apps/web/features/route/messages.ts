import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const routeMessages = {
  needsPlaces: say('Choose the source and the target first', '请先配置来源和目标'),
  needsPlacesHelp: say(
    'Each needs a connection and, unless it holds files, a database.',
    '来源和目标都需要选择数据源和库名称（文件数据源除外）。',
  ),
  noTables: say('No tables yet', '还没有添加表'),
  noTablesHelp: say('Add tables in the table mapping first.', '请先在“表名映射”中添加表。'),
  exists: say('Exists', '已存在'),
  willSend: say('Will be sent', '将发送'),
  willCreate: say('Will be created', '将自动创建'),
  sourceTable: say('Source table', '源表名称'),
  targetTable: say('Target table', '目标表名称'),
  ddlOf: (table: string) => say(`DDL of ${table}`, `${table} 的建表语句`),
  ddl: say('DDL', '建表语句'),
  ddlHelp: say('The first run creates the table this way.', '首次运行时将按以下语句创建目标表。'),
  noDdl: say('This table exists, so nothing is created.', '目标表已存在，无需创建。'),
  copy: say('Copy', '复制'),
  copied: say('Copied', '已复制'),
} satisfies Catalog
