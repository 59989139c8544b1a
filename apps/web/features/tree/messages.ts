import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const treeMessages = {
  tree: say('Resource tree', '资源树'),
  search: say('Search jobs and folders', '搜索作业和文件夹'),
  actionsFor: (name: string) => say(`Actions for ${name}`, `${name}的操作`),
  newJob: say('New template job', '新建通用模板作业'),
  newCanvasJob: say('New canvas job', '新建画布作业'),
  canvasHelp: say(
    'Drag tables, transforms and targets onto a canvas, and join them up.',
    '把表、转换和目标拖到画布上，再用连线把它们连接起来。',
  ),
  newFolder: say('New folder', '新建文件夹'),
  rename: say('Rename', '重命名'),
  move: say('Move', '移动'),
  duplicate: say('Duplicate', '复制'),
  jobName: say('Name', '模板名称'),
  templateType: say('Template type', '模板类型'),
  'database-sync': say('Database sync', '关系型数据库同步'),
  'database-sync-help': say(
    'Copies one table, several, or a whole database. Either end may also be Hive, or files: local, in HDFS or in S3.',
    '单表同步、多表同步或整库迁移。来源和目标也可以是 Hive，或本地、HDFS、S3 上的文件。',
  ),
  'incremental-sync': say('Timestamp-incremental sync', '时间戳增量同步'),
  'incremental-sync-help': say(
    'Copies everything once, then only new and changed rows. Either end may also be Hive or files.',
    '首次同步全部数据，之后只同步新增和变更的行。来源和目标也可以是 Hive 或文件。',
  ),
  'hive-sync': say('Relational to Hive', '关系型数据库到Hive同步'),
  'hive-sync-help': say(
    'Loads one table, several, or a whole database into Hive, as ORC, Parquet or text, with partitions.',
    '将单表、多表或整库同步到 Hive，可配置存储类型、字段分区和分割文件。',
  ),
  'incremental-hive-sync': say('Timestamp-incremental relational to Hive', '时间戳关系型数据库到Hive增量同步'),
  'incremental-hive-sync-help': say(
    'Loads everything into Hive once, then appends the rows that are newer than its greatest time.',
    '首次将全部数据同步到 Hive，之后只追加晚于目标表最大时间的数据。',
  ),
  'to-iotdb': say('Relational to IoTDB', '关系型数据库到IoTDB同步'),
  'to-iotdb-help': say(
    'Turns rows into time series: choose which fields are the device, the time, tags and measurements.',
    '将表中的行写为时间序列，可指定设备、时间、标签和测点字段。',
  ),
  'from-iotdb': say('IoTDB to a database or files', 'IoTDB到数据库或文件同步'),
  'from-iotdb-help': say(
    'Copies devices, tables or a query’s result: all of it, or on each run only what is newer.',
    '同步设备、表或查询结果，可全量同步，也可按时间增量同步。',
  ),
  'to-tsfile': say('Files to TsFile', '文件转换为TsFile'),
  'to-tsfile-help': say(
    'Converts CSV, Parquet, Arrow and other files. It imports and exports the schema file of the TsFile tools.',
    '将 CSV、Parquet、Arrow 等文件转换为 TsFile，可导入和导出 TsFile Tools 的 schema 文件。',
  ),
  'wecom-alert': say('Query to WeCom alert', '查询结果推送企业微信告警'),
  'wecom-alert-help': say(
    'Posts each new row of a query or table to a WeCom group. The first run starts from now.',
    '将查询或表中新出现的行推送到企业微信群。首次运行从当前时刻开始。',
  ),
  'sql-script': say('SQL script', 'SQL 脚本'),
  'sql-script-help': say(
    'Runs SQL on a database or Hive, for instance to transform what another job has loaded.',
    '在数据库或 Hive 上执行 SQL，例如加工其他作业导入的数据。',
  ),
  moveNamed: (name: string) => say(`Move ${name}`, `移动 ${name}`),
  folder: say('Folder', '文件夹'),
  topLevel: say('Top level', '根目录'),
  deleteNamed: (name: string) => say(`Delete ${name}`, `删除 ${name}`),
  deleteJobHelp: say(
    'Its drafts, versions and runs are deleted with it, for good. No table is touched.',
    '其草稿、版本和运行记录将一并永久删除，数据库中的表不受影响。',
  ),
  deleteFolderHelp: (jobs: number) =>
    jobs === 0
      ? say('It holds no jobs.', '该文件夹中没有作业。')
      : say(
          `This also deletes ${plural(jobs, 'job')} in it, with all drafts, versions and runs, for good.`,
          `其中的 ${formatCount(jobs)} 个作业及其草稿、版本和运行记录将一并永久删除。`,
        ),
  emptyTree: say('Folders and jobs appear here.', '文件夹和作业将显示在这里。'),
  noJobs: say('No jobs yet', '还没有作业'),
  noJobsHelp: say('A job says which tables go where, and how.', '作业定义了哪些表同步到哪里，以及如何同步。'),
  version: say('Version', '版本'),
  draftOnly: say('Draft', '草稿'),
  lastRun: say('Last run', '最近运行'),
  neverRun: say('Never run', '未运行'),
  updated: say('Updated', '更新时间'),
} satisfies Catalog
