import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const previewMessages = {
  preview: say('Preview', '数据预览'),
  table: say('Table to preview', '预览的表'),
  sides: say('Sides to show', '显示内容'),
  both: say('Both', '对照'),
  inputs: say('Input', '输入'),
  outputs: say('Output', '输出'),
  asWritten: say('As the target would hold it', '写入目标后的数据'),
  findColumn: say('Go to column', '定位字段'),
  refresh: say('Preview again', '重新预览'),
  stop: say('Stop', '停止'),
  updating: say('Updating…', '正在更新…'),
  stale: say('Out of date', '已过期'),
  stopped: say('The preview was stopped', '预览已停止'),
  size: (rows: number, columns: number) =>
    say(
      `${plural(rows, 'row')} · ${plural(columns, 'column')}`,
      `${formatCount(rows)} 行 · ${formatCount(columns)} 个字段`,
    ),
  nulls: (count: number) => say(`${formatCount(count)} null`, `空值 ${formatCount(count)}`),
  distinct: (count: number) => say(`${formatCount(count)} distinct`, `不同值 ${formatCount(count)}`),
  bar: (values: string, rows: number) => say(`${values}: ${plural(rows, 'row')}`, `${values}：${formatCount(rows)} 行`),
  emptyText: say('(empty)', '（空文本）'),
  new: say('New', '新增'),
  changed: say('Changed', '已修改'),
  renamed: say('Renamed', '已改名'),
  dropped: say('Dropped', '已移除'),
  noRows: say('No rows', '没有数据'),
  noInput: say('Nothing comes in yet', '还没有输入'),
  noInputHelp: say('Join a node to this one on the canvas.', '请在画布上把一个节点连接到此节点。'),
  unfinished: say('Finish the settings to see rows', '完成设置后即可预览数据'),
  broken: say('These settings give no rows', '当前设置无法产生数据'),
  blocked: (node: string) => say(`Fix "${node}" first`, `请先修正“${node}”`),
  open: (node: string) => say(`Open ${node}`, `打开 ${node}`),
  wouldReject: say('A run would reject rows', '运行时会有行被拒绝'),
  partial: say(
    'A sample of each source’s first rows: counts, joins and totals cover only those.',
    '样本仅包含每个来源开头的部分行，计数、关联和聚合只基于这些行。',
  ),
  whole: say('Covers every row of the sources.', '已包含来源的全部行。'),
  wholeCut: (shown: number) =>
    say(
      `Covers every row of the sources. The first ${formatCount(shown)} are shown.`,
      `已包含来源的全部行，仅显示前 ${formatCount(shown)} 行。`,
    ),
  counted: (rows: number, partial: boolean) =>
    say(
      `${partial ? 'A sample of each source’s first rows. ' : ''}In a table this wide, the headings count the first ${formatCount(rows)} rows.`,
      `${partial ? '样本仅包含每个来源开头的部分行。' : ''}字段较多，表头统计只基于前 ${formatCount(rows)} 行。`,
    ),
  harmless: say('Nothing is written or sent', '不会写入或发送任何数据'),
} satisfies Catalog
