import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const tableMappingMessages = {
  title: say('Table mapping', '表名映射'),
  addTables: say('Add tables', '添加表'),
  addQuery: say('Add query', '添加查询'),
  emptyHelp: say(
    'Pick one table, several, or the whole database.',
    '单表同步选择一张表，多表同步选择多张表，整库迁移选择全部表。',
  ),
  wholeDatabase: say('Whole database', '整库迁移'),
  wholeDatabaseHelp: say(
    'Every table that exists when the job runs, new ones too. Views only if ticked.',
    '同步运行时存在的所有表，包括以后新增的表；视图需单独勾选。',
  ),
  wholeFolder: say('Whole folder', '整个目录'),
  wholeFolderHelp: say(
    'Every file and folder that is there when the job runs, new ones too.',
    '同步运行时存在的所有文件和目录，包括以后新增的。',
  ),
  selectAll: say('Select all', '全选'),
  selectMatches: (count: number) =>
    say(`Select the ${formatCount(count)} that match`, `选择匹配的 ${formatCount(count)} 项`),
  selected: (count: number, of: number) =>
    say(`${formatCount(count)} of ${formatCount(of)} selected`, `已选 ${formatCount(count)} / ${formatCount(of)}`),
  tally: (tables: number, created: number) =>
    say(
      `${plural(tables, 'table')}, ${formatCount(created)} to be created`,
      `共 ${formatCount(tables)} 张表，其中 ${formatCount(created)} 张将自动创建`,
    ),
  clashCount: (count: number) => say(`${formatCount(count)} share a target`, `${formatCount(count)} 张表的目标表重名`),
  missingCount: (count: number) =>
    say(`${formatCount(count)} not in the source`, `${formatCount(count)} 张表在来源中不存在`),
  prefix: say('Prefix', '前缀'),
  suffix: say('Suffix', '后缀'),
  targetNames: say('Target names', '目标表名称'),
  letterCase: say('Letter case', '大小写'),
  keep: say('Keep case', '保持大小写'),
  lower: say('lower case', '转为小写'),
  upper: say('UPPER CASE', '转为大写'),
  targetOf: (table: string) => say(`Target name of ${table}`, `${table} 的目标表名称`),
  resetName: say('Use the naming rule again', '恢复为按规则命名'),
  becomes: say('Becomes', '实际名称'),
  tallySent: (tables: number) => say(`${plural(tables, 'table')} to be sent`, `共 ${formatCount(tables)} 张表将被发送`),
  clash: say('Name clash', '名称冲突'),
  clashHelp: say('Another table has the same target. Rename one.', '另一张表使用了相同的目标表，请修改其中一个。'),
  missing: say('Not in the source', '来源中不存在'),
  filtered: say('Filtered', '已过滤'),
  splitBy: (column: string) => say(`Split by ${column}`, `按 ${column} 切分`),
  estimatedRows: say('Rows (est.)', '估计行数'),
  actions: say('Actions', '操作'),
  fieldsOf: (table: string) => say(`Fields of ${table}`, `${table} 的字段映射`),
  optionsOf: (table: string) => say(`Filter and split ${table}`, `${table} 的过滤与切分`),
  editQuery: (table: string) => say(`Edit query ${table}`, `编辑查询 ${table}`),
  remove: (table: string) => say(`Remove ${table}`, `移除 ${table}`),
  queryName: say('Name', '名称'),
  queryNameHelp: say('The result goes by this name, like a table.', '查询结果将以此作为源表名称。'),
  nameTaken: say('The job already has a table of this name.', '作业中已有同名的表。'),
  sql: say('SQL query', 'SQL 查询'),
  filter: say('Row filter', '行过滤条件'),
  filterHelp: say("A condition in the source's own SQL, without WHERE.", '使用来源数据库的 SQL 语法，不含 WHERE。'),
  splitColumn: say('Split column', '切分字段'),
  splitHelp: say('A large table is read in parallel, in ranges of this column.', '大表将按该字段的范围并行读取。'),
  splits: say('Parts', '切分数'),
  automatic: say('Automatic', '自动'),
  preview: say('Preview', '预览数据'),
} satisfies Catalog
