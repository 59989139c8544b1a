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
  queued: say('Queued', '排队中'),
  failedToday: say('Failed in 24 h', '近 24 小时失败'),
  succeededToday: say('Succeeded in 24 h', '近 24 小时成功'),
  rowsToday: say('Rows written in 24 h', '近 24 小时写入行数'),
  workersOnline: say('Workers online', '在线 Worker'),
  rowsMoved: say('Rows written', '写入行数'),
  runsEnded: say('Runs', '运行次数'),
  period: say('Period', '时间范围'),
  activity: say('Activity', '运行趋势'),
  hours: say('24 hours', '24 小时'),
  days: say('14 days', '14 天'),
  most: (count: string) => say(`Peak ${count}`, `峰值 ${count}`),
  bar: (when: string, succeeded: number, failed: number, rows: number) =>
    say(
      `${when}: ${formatCount(succeeded)} succeeded, ${formatCount(failed)} failed, ${plural(rows, 'row')} written`,
      `${when}：成功 ${formatCount(succeeded)} 次，失败 ${formatCount(failed)} 次，写入 ${formatCount(rows)} 行`,
    ),
  failing: say('Failing', '失败的作业'),
  failingHelp: say('These jobs failed, and have not succeeded since.', '这些作业运行失败，之后尚未成功。'),
  late: say('Late', '延迟的作业'),
  why: say('Why', '原因'),
  since: say('Since', '起始时间'),
  deadline: say('It has not succeeded by the time that its alert rule sets.', '未在告警规则设定的时间前运行成功。'),
  'not-fired': say('Its schedule is overdue. Is a worker running?', '调度已过期未触发，请确认有 Worker 正在运行。'),
  timeout: say('Its run has outlasted its timeout.', '运行时间已超过超时设置。'),
  waiting: say('Its run has been queued for over 10 minutes.', '运行已排队超过 10 分钟。'),
  firstOf: (shown: number, all: number) =>
    say(`${formatCount(shown)} of ${formatCount(all)}`, `显示 ${formatCount(shown)} 个，共 ${formatCount(all)} 个`),
  undelivered: (count: number) =>
    say(
      `${plural(count, 'alert')} of the last 24 hours could not be delivered.`,
      `近 24 小时内有 ${formatCount(count)} 条告警未能送达。`,
    ),
  seeAlerts: say('See why', '查看原因'),
  recent: say('Recent runs', '最近运行'),
  allRuns: say('All runs', '全部记录'),
} satisfies Catalog
