import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const wizardMessages = {
  steps: say('Steps', '配置步骤'),
  endpoints: say('Source and target', '来源和目标'),
  tables: say('Table mapping', '表名映射'),
  fields: say('Field mapping', '字段映射'),
  sync: say('Sync settings', '同步配置'),
  general: say('General settings', '通用配置'),
  next: say('Next', '下一步'),
  noWizard: say('The wizard cannot edit this job', '向导无法编辑此作业'),
  noWizardHelp: say(
    'It edits one source joined to one target. This job can still be run and submitted.',
    '向导只支持一个来源连接一个目标的作业。此作业仍可运行和提交。',
  ),
  source: say('Source', '来源'),
  sourceHelp: say('Where rows are read. It is never changed.', '从这里读取数据，不会做任何修改。'),
  sink: say('Target', '目标'),
  sinkHelp: say('Where rows are written. Missing tables are created.', '数据写入这里，目标表不存在时自动创建。'),
  connection: say('Connection', '数据源'),
  chooseConnection: say('Choose a connection', '请选择数据源'),
  connectionGone: say('Its connection was deleted. Choose another.', '原数据源已被删除，请重新选择。'),
  mode: say('Write mode', '数据添加模式'),
  append: say('Append', '追加数据'),
  appendHelp: say(
    'Adds the rows to what the table holds. Each run adds them all again.',
    '在目标表已有数据之后追加。每次运行都会再次追加全部数据。',
  ),
  overwrite: say('Overwrite', '覆盖数据'),
  overwriteHelp: say(
    "Replaces the table's rows. Its indexes, grants and triggers stay, and it is never seen empty.",
    '替换目标表的全部数据，保留索引、权限和触发器，读取方不会看到空表。',
  ),
  upsert: say('Upsert', '更新插入'),
  upsertHelp: say(
    'Updates the rows whose key is already there, and inserts the rest.',
    '键已存在的行将被更新，其余的行将被插入。',
  ),
  'require-empty': say('Only if empty', '仅写入空表'),
  'require-emptyHelp': say(
    'Loads a table that is new or empty, and fails one that already has rows.',
    '只写入新建的表或空表；目标表已有数据时，该表同步失败。',
  ),
  guarantee: say('Guarantee', '写入保证'),
  keys: say('Keys', '更新键'),
  keysHelp: say(
    'The target fields that identify a row. By default, the primary key.',
    '用于识别同一行的目标表字段，默认为主键。',
  ),
  keysOf: (table: string) => say(`Keys of ${table}`, `${table} 的更新键`),
  noKey: say('No key: choose one', '没有主键，请选择'),
  primaryKey: say('Primary key', '主键'),
  parallelism: say('Parallelism', '并行度'),
  parallelismHelp: say(
    "Tasks at once, over all tables. Left empty, it follows the worker's cores.",
    '所有表同时运行的任务数。留空则根据 Worker 的 CPU 核数决定。',
  ),
  automatic: say('Automatic', '自动'),
  timeZone: say('Time zone', '时区'),
  timeZoneHelp: say(
    'Used wherever an instant becomes a wall-clock time or a date, or the other way.',
    '时间点与本地时间、日期互相转换时使用的时区。',
  ),
  errorLimit: say('Error limit', '错误行数上限'),
  errorLimitHelp: say(
    'A table fails, unchanged, when more of its rows than this are rejected. Rejected rows are kept with their reasons.',
    '一张表被拒绝的行数超过此值时，该表同步失败并保持不变。被拒绝的行及原因都会保留。',
  ),
} satisfies Catalog
