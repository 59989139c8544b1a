import { listNames, say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const panelMessages = {
  name: say('Node name', '节点名称'),
  parts: say('Parts of the node', '节点配置项'),
  settings: say('Settings', '设置'),
  setup: say('Setup', '基本设置'),
  incremental: say('Incremental', '增量读取'),
  shards: say('Shards', '分片'),
  before: (node: string) => say(`Back to ${node}`, `上游节点：${node}`),
  after: (node: string) => say(`On to ${node}`, `下游节点：${node}`),
  previous: say('Nodes before this one', '上游节点'),
  next: say('Nodes after this one', '下游节点'),
  chooseColumn: say('Choose a column', '请选择字段'),
  chooseTable: say('Choose a table', '请选择表'),
  chooseType: say('Choose a type', '请选择类型'),
  typeNames: say('Type a name, then Enter', '输入名称后按回车'),
  addAll: say('Add all columns', '添加全部字段'),
  only: say('Apply to these tables', '应用于这些表'),
  onlyHelp: say('The others pass through as they are. * is any text.', '其余的表原样通过。* 表示任意文本。'),
  allTables: say('All tables', '全部表'),
  tables: say('Tables', '表'),
  needsPlace: say('Choose the connection first', '请先选择数据源'),
  needsPlaceHelp: say(
    'It is under Setup, with its database or folder.',
    '请在“基本设置”中选择数据源及其数据库或目录。',
  ),
  nothingArrives: say('No table arrives yet', '还没有表到达'),
  nothingArrivesHelp: say(
    'Join a node to this one on the canvas, and finish the nodes before it.',
    '请在画布上把一个节点连接到此节点，并完成上游节点的设置。',
  ),
  unused: (tables: readonly string[]) =>
    say(
      `It has settings for tables that no longer arrive: ${listNames(tables)}.`,
      `以下表已不再到达此节点，但仍保留着设置：${listNames(tables)}。`,
    ),
  removeUnused: say('Remove', '移除'),
} satisfies Catalog
