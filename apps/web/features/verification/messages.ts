import { formatCount, listNames, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const verificationMessages = {
  verify: say('Verify', '校验'),
  verifyHelp: say('Compare source and target by value. Nothing is written.', '按值比对源表与目标表，不写入任何数据。'),
  result: say('Verification', '校验结果'),
  table: say('Table', '表'),
  outcome: say('Result', '结果'),
  equal: say('Equal', '一致'),
  differs: say('Differs', '有差异'),
  repaired: say('Repaired', '已修复'),
  missing: say('Missing', '缺失'),
  missingHelp: say('The target lacks the row.', '目标表缺少该行。'),
  different: say('Different', '不一致'),
  differentHelp: say('The target has the key, with other values.', '目标表有该主键，但值不同。'),
  extra: say('Extra', '多余'),
  extraHelp: say('The source lacks the key, or the row is a second copy.', '源表没有该主键，或该行是重复的副本。'),
  unfit: say('Unfit', '无法容纳'),
  unfitHelp: say(
    'The target cannot hold the row. It is listed with the rejected rows.',
    '目标表无法容纳该行，详见“被拒绝的行”。',
  ),
  history: say('History', '历史版本'),
  historyHelp: say(
    'Earlier versions of rows, which an append job keeps. Not a fault.',
    '追加模式保留的旧版本数据，不算差异。',
  ),
  pending: say('Pending', '待同步'),
  pendingHelp: say('Newer than the last run, so not synced yet. Not a fault.', '晚于上次运行，尚未同步，不算差异。'),
  notFaults: say('History and pending rows are not faults.', '历史版本和待同步的行不算差异。'),
  samples: say('Sample rows', '差异示例'),
  samplesOf: (table: string) => say(`Sample rows of ${table}`, `${table} 的差异示例`),
  samplesHelp: (most: number) =>
    say(
      `Up to ${most} rows of each kind, as they were before any repair.`,
      `每类最多显示 ${most} 行，均为修复前的数据。`,
    ),
  seeRejected: say('See the rejected rows', '详见“被拒绝的行”'),
  noKey: say('A row with no key', '无主键的行'),
  column: say('Column', '字段'),
  source: say('Source', '源表'),
  target: say('Target', '目标表'),
  noRow: say('No such row', '无此行'),
  valueDiffers: say('differs', '值不同'),
  waiting: say('Results appear as each table is compared.', '每张表比对完成后将显示结果。'),
  nothingCompared: say('No table was compared.', '没有比对任何表。'),
  found: (rows: number, tables: number) =>
    say(
      `Source and target differ in ${plural(rows, 'row')} of ${plural(tables, 'table')}.`,
      `${formatCount(tables)} 张表中共有 ${formatCount(rows)} 行与源表不一致。`,
    ),
  onlyUnfit: say(
    'The target cannot hold them: correct the values or widen its columns.',
    '目标表无法容纳这些行，请修正数据或放宽目标字段。',
  ),
  agree: (rows: number) =>
    say(
      `Source and target agree: ${plural(rows, 'row')} compared.`,
      `源表与目标表一致，共比对 ${formatCount(rows)} 行。`,
    ),
  mended: (written: number, deleted: number) =>
    say(
      `Repair wrote ${plural(written, 'row')} and deleted ${formatCount(deleted)}.`,
      `修复已写入 ${formatCount(written)} 行，删除 ${formatCount(deleted)} 行。`,
    ),
  repair: say('Repair', '修复'),
  repairTable: say('Repair this table', '修复此表'),
  repairHelp: (rows: number, tables: number) =>
    say(
      `Compares ${plural(tables, 'table')} again and writes the rows that are missing or different, one transaction for each table. This run found ${plural(rows, 'such row')}.`,
      `重新比对 ${formatCount(tables)} 张表，并写入缺失和不一致的行，每张表一个事务。本次校验发现 ${formatCount(rows)} 行。`,
    ),
  repairIn: (targets: readonly string[]) => say(`Only in ${listNames(targets)}.`, `仅修复目标 ${listNames(targets)}。`),
  deleteExtras: (rows: number) =>
    say(`Also delete extra rows (${formatCount(rows)} found)`, `同时删除多余的行（发现 ${formatCount(rows)} 行）`),
  cannotDelete: say(
    'Rows in files cannot be deleted. Run a sync in overwrite mode instead.',
    '文件中的行无法删除，请改用覆盖模式同步一次。',
  ),
  deleteWarning: say(
    'Target rows that the source lacks are deleted for good, even those that something else wrote.',
    '源表中不存在的行将从目标表永久删除，包括由其他程序写入的行。',
  ),
  repairAndDelete: say('Repair and delete', '修复并删除'),
} satisfies Catalog
