import { say, type RowKind } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const tableOptionMessages = {
  define: say('Define a table', '定义表'),
  readyMade: say('Ready-made tables', '现成的表'),
  defineHelp: say('Say what each table holds, and see its rows as you do.', '定义每张表的内容，并即时预览数据。'),
  edit: (table: string) => say(`Definition of ${table}`, `${table} 的定义`),
  needsName: say('Name the table to see its rows', '填写表名后即可预览数据'),
  asksFirst: say('This request is sent only when you ask', '此请求只在你点击后发送'),
  send: say('Send and preview', '发送并预览'),
  moreOf: (name: string) => say(`More for ${name}`, `${name} 的更多设置`),
  suchAs: (example: string) => say(`e.g. ${example}`, `例如 ${example}`),
  browseHelp: say(
    'A job can also define tables of its own: choose this connection as its source.',
    '也可以在作业中选择此数据源作为来源，自行定义表。',
  ),
  addRow: say('Add a row', '添加一行'),
  removeRow: (row: number) => say(`Remove row ${row}`, `移除第 ${row} 行`),
  cell: (column: string, row: number) => say(`${column}, row ${row}`, `${column}，第 ${row} 行`),
  moreRows: (count: number) => say(`Show ${count} more`, `再显示 ${count} 行`),
  emptyText: say('(empty text)', '（空文本）'),
  kinds: say('Rows are changes', '指定变更类型'),
  kind: say('Change', '变更类型'),
  pairName: say('Name', '名称'),
  pairValue: say('Value', '值'),
  pairType: say('Type', '类型'),
  twice: say('This name is there twice.', '名称重复。'),
} satisfies Catalog

export const rowKindMessages = {
  insert: say('Insert', '插入'),
  'update-before': say('Before update', '更新前'),
  'update-after': say('After update', '更新后'),
  delete: say('Delete', '删除'),
} satisfies Catalog & Record<RowKind, unknown>
