import { formatCount, listNames, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const statusMessages = {
  queued: say('Queued', '排队中'),
  waiting: say('Waiting', '等待中'),
  running: say('Running', '运行中'),
  committing: say('Committing', '提交中'),
  succeeded: say('Succeeded', '成功'),
  done: say('Done', '完成'),
  skipped: say('Skipped', '已跳过'),
  failed: say('Failed', '失败'),
  stopped: say('Stopped', '已停止'),
  differences: say('Differences found', '发现差异'),
  'schema-change': say('Schema changed', '结构变更待确认'),
} satisfies Catalog

export const actionMessages = {
  sync: say('Sync', '同步'),
  accepting: say('Accept changes', '接受结构变更'),
  verify: say('Verify', '校验'),
  repair: say('Repair', '修复'),
  repairAndDelete: say('Repair and delete', '修复并删除'),
  reload: say('Reload', '补数'),
  'retry-rejected': say('Retry rejected', '重试被拒绝的行'),
  reset: say('Reset', '重置水位'),
  adopt: say('Adopt', '接管'),
  allTables: say('All tables', '所有表'),
} satisfies Catalog

export const triggerMessages = {
  manual: say('Manual', '手动'),
  schedule: say('Schedule', '定时调度'),
  dependency: say('Dependency', '依赖触发'),
  backfill: say('Backfill', '补数'),
  rerun: say('Rerun', '重跑'),
} satisfies Catalog

export const timelineMessages = {
  timeline: say('Timeline', '时间线'),
  none: say('The timeline begins when a worker takes the run.', 'Worker 开始执行后将显示时间线。'),
  notRecorded: say('This run has no timeline.', '此运行没有时间线记录。'),
  throughput: say('Rows read a second', '每秒读取行数'),
  peak: (rate: number) => say(`Peak ${formatCount(rate)}`, `峰值 ${formatCount(rate)}`),
  rateAt: (clock: string, rate: number) =>
    say(`${clock}: ${plural(rate, 'row')} a second`, `${clock}：每秒 ${formatCount(rate)} 行`),
  part: say('Attempt or table', '尝试 / 表'),
  split: (number: number, of: number) => say(`Split ${number} of ${of}`, `分片 ${number}/${of}`),
  lost: say('Worker lost', 'Worker 失联'),
  worker: say('Worker', 'Worker'),
} satisfies Catalog

export const filterMessages = {
  allJobs: say('All jobs', '所有作业'),
  trigger: say('Trigger', '触发方式'),
  anyTrigger: say('Any trigger', '所有触发方式'),
  group: say('Worker group', 'Worker 分组'),
  anyGroup: say('Any group', '所有分组'),
  from: say('From', '从'),
  to: say('To', '到'),
  oneBackfill: say('One backfill', '单次补数'),
  clear: say('Clear filters', '清除筛选'),
  noneHelp: say('No run fits these filters.', '没有符合筛选条件的运行记录。'),
} satisfies Catalog

export const runMessages = {
  searchLog: say('Search the log', '搜索日志'),
  logExpired: say(
    'This log was removed for its age. Settings says how long logs are kept.',
    '日志已超过保留期限并被清除，可在“设置”中调整保留时间。',
  ),
  rejectedExpired: say(
    'These rows were removed for their age. Settings says how long rejected rows are kept.',
    '被拒绝的行已超过保留期限并被清除，可在“设置”中调整保留时间。',
  ),
  businessDate: (date: string) => say(`Business date ${date}`, `业务日期 ${date}`),
  priority: (level: string) => say(`${level} priority`, `优先级：${level}`),
  inGroup: (group: string) => say(`Group ${group}`, `分组 ${group}`),
  earlierRun: say('Earlier run', '原运行'),
  timedOut: say('Timed out', '已超时'),
  dueAt: (clock: string) => say(`It is due at ${clock}.`, `预计 ${clock} 开始。`),
  rerunFailed: say('Rerun failed tables', '重跑失败的表'),
  rerunFailedHelp: say(
    'Same version, parameters and scheduled time. Tables that were committed are skipped.',
    '使用相同的版本、参数和调度时间，已提交的表会被跳过。',
  ),
  rerunAll: say('Run again', '再次运行'),
  rerunAllHelp: say(
    'Runs every table again, with this run’s version or draft, parameters and scheduled time. A table that is appended to, with no cursor, gets its rows a second time.',
    '使用本次运行的版本（或草稿）、参数和调度时间重新运行所有表。对于未设置增量字段的“追加数据”表，数据会再追加一次。',
  ),
  run: say('Run', '运行'),
  job: say('Job', '作业'),
  all: say('All', '全部'),
  draft: say('Draft', '草稿'),
  ranFrom: say('Version', '版本'),
  started: say('Started', '开始时间'),
  duration: say('Duration', '耗时'),
  tables: say('Tables', '表'),
  rowsRead: say('Rows read', '读取行数'),
  rowsWritten: say('Rows written', '写入行数'),
  rate: say('Rows a second', '每秒行数'),
  rejected: say('Rejected', '拒绝行数'),
  skipped: say('Skipped', '跳过行数'),
  skippedHelp: say('Rows with no value to store: every measurement was NULL.', '所有测点均为 NULL、没有值可写入的行。'),
  merged: say('Merged', '合并行数'),
  mergedHelp: say(
    'Rows with the same key, or device and time, as another. Each such pair became one.',
    '主键（或设备和时间）与其他行相同、因而合并为一条的行。',
  ),
  none: say('No runs yet', '还没有运行记录'),
  noneHelp: say('Each run of a job is listed here with its log.', '作业的每次运行及其日志都会显示在这里。'),
  loadMore: say('Show older runs', '加载更早的记录'),
  stop: say('Stop', '停止'),
  stopping: say('Stopping…', '正在停止…'),
  resizeDetail: say('Height of the log', '日志区域的高度'),
  openJob: say('Open job', '打开作业'),
  startedBy: (user: string) => say(`by ${user}`, `由 ${user} 启动`),
  attempt: (count: number) => say(`Attempt ${count}`, `第 ${count} 次尝试`),
  log: say('Log', '日志'),
  errorsOnly: say('Errors only', '仅看错误'),
  noErrors: say('No errors in this log.', '日志中没有错误。'),
  noLines: say('Nothing was logged.', '没有日志。'),
  waitingForWorker: say('Waiting for a worker to take the run…', '正在等待 Worker 接收…'),
  toEnd: say('Jump to the end', '跳到末尾'),
  info: say('INFO', '信息'),
  warn: say('WARN', '警告'),
  error: say('ERROR', '错误'),
  progress: say('Progress', '进度'),
  sourceTable: say('Source table', '源表'),
  targetTable: say('Target table', '目标表'),
  noTables: say('No tables were planned.', '没有生成任何表的执行计划。'),
  planning: say('Tables appear once the run is planned.', '生成执行计划后将显示各表进度。'),
  failedTable: (table: string, failed: number) =>
    failed === 1
      ? say(`Table ${table}: `, `表 ${table}：`)
      : say(`${formatCount(failed)} tables failed. Table ${table}: `, `${formatCount(failed)} 张表失败。表 ${table}：`),
  showError: (table: string) => say(`Why ${table} failed`, `${table} 的失败原因`),
  zeroDates: (count: number) =>
    say(`${plural(count, 'zero date')} became NULL`, `${formatCount(count)} 个全零日期已转为 NULL`),
  rejectedRows: say('Rejected rows', '被拒绝的行'),
  noRejected: say('No row was rejected.', '没有被拒绝的行。'),
  key: say('Key', '主键值'),
  column: say('Column', '字段'),
  value: say('Value', '值'),
  reason: say('Reason', '原因'),
  showRow: say('Show the whole row', '查看整行'),
  previousPage: say('Previous page', '上一页'),
  nextPage: say('Next page', '下一页'),
  skippedTables: (count: number) =>
    say(
      `Skipped ${plural(count, 'table')} that an earlier, unfinished run had already committed.`,
      `已跳过 ${formatCount(count)} 张表：上一次未完成的运行已提交这些表。`,
    ),
  action: say('Action', '类型'),
  download: say('Download', '下载'),
  schemaChanges: say('Schema changes', '结构变更'),
  change: say('Change', '变更内容'),
  changedTables: (tables: readonly string[]) =>
    say(
      `The source’s columns changed in ${listNames(tables)}. Nothing is written there until you accept that.`,
      `源表 ${listNames(tables)} 的结构已变更，接受变更前不会写入数据。`,
    ),
  accept: say('Accept and run', '接受并运行'),
  acceptHelp: say(
    'Runs the job and accepts the schema changes of every table. New columns are added to the target and types are widened; no column is dropped.',
    '运行作业并接受所有表的结构变更：目标表将添加新字段、放宽字段类型，不会删除任何字段。',
  ),
  startOver: say('Run everything again', '全部重新运行'),
  startOverHelp: say(
    'Every table is loaded again, the skipped ones too. In append mode their rows are added a second time.',
    '将重新加载所有表，包括已跳过的表。在“追加数据”模式下，这些表的数据会再追加一次。',
  ),
} satisfies Catalog
