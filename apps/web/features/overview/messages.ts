import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const overviewMessages = {
  welcome: say('Move your first tables', '同步你的第一批表'),
  welcomeHelp: say(
    'No database at hand? One click makes a sample source, an empty target and a job that is ready to run.',
    '手边没有数据库？一键创建示例来源、空的目标库和一个可直接运行的作业。',
  ),
  trySample: say('Try with sample data', '使用示例数据体验'),
  ownData: say('Or start with your own databases', '或者使用自己的数据库'),
  connectStep: say('Connect a source and a target', '连接来源和目标'),
  connectStepHelp: say(
    'MySQL, MariaDB or PostgreSQL. Paste a URL and test it.',
    '支持 MySQL、MariaDB 和 PostgreSQL，粘贴 URL 即可测试。',
  ),
  connectAction: say('New connection', '新建数据源'),
  designStep: say('Design a job', '设计作业'),
  designStepHelp: say(
    'Pick tables and check how their fields map. Missing tables are created.',
    '选择表并确认字段映射，目标表不存在时会自动创建。',
  ),
  runStep: say('Run it', '运行作业'),
  runStepHelp: say('Watch the log, then submit the draft as a version.', '查看日志和结果，再将草稿提交为版本。'),
  toJobs: say('Go to jobs', '前往作业'),
  stepDone: say('Done', '已完成'),
  runningNow: say('Running now', '正在运行'),
  succeededToday: say('Succeeded, last 24 h', '近 24 小时成功'),
  failedToday: say('Failed, last 24 h', '近 24 小时失败'),
  rowsToday: say('Rows written, last 24 h', '近 24 小时写入行数'),
  workersOnline: say('Workers online', '在线 Worker'),
  activity: say('Runs in the last 14 days', '近 14 天的运行'),
  day: (date: string, succeeded: number, failed: number, rows: number) =>
    say(
      `${date}: ${formatCount(succeeded)} succeeded, ${formatCount(failed)} failed, ${plural(rows, 'row')} written`,
      `${date}：成功 ${formatCount(succeeded)} 次，失败 ${formatCount(failed)} 次，写入 ${formatCount(rows)} 行`,
    ),
  failing: say('Needs attention', '需要处理'),
  failingHelp: say('The last run of each of these jobs failed.', '这些作业的最近一次运行失败。'),
  recent: say('Recent runs', '最近运行'),
  allRuns: say('All runs', '全部记录'),
} satisfies Catalog
