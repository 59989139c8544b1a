import { say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const workerMessages = {
  online: say('Online', '在线'),
  offline: say('Offline', '离线'),
  group: say('Group', 'Worker 分组'),
  draining: say('Draining', '排空中'),
  groups: say('Worker groups', 'Worker 分组'),
  taking: (count: number) => say(`${plural(count, 'worker')} taking work`, `${count} 个 Worker 可接收工作`),
  noneTaking: say('No worker is taking work', '没有可接收工作的 Worker'),
  runs: say('Runs', '运行'),
  tasks: say('Tasks', '任务'),
  cpu: say('CPU', 'CPU'),
  memory: say('Memory', '内存'),
  disks: (count: number) => say(`${count} separate disks`, `${count} 块独立磁盘`),
  disksHelp: say(
    'These workers do not see the same files, so the group refuses jobs that use local files.',
    '这些 Worker 看到的文件不同，因此该分组不会运行使用本地文件的作业。',
  ),
  drain: say('Drain', '排空'),
  drainNamed: (name: string) => say(`Drain ${name}`, `排空 ${name}`),
  drainHelp: say(
    'The worker takes nothing new, and exits once its runs and tasks have ended. This cannot be undone. A worker that "penstock start" runs is then started again.',
    '该 Worker 不再接收新的工作，并在手头的运行和任务结束后退出，此操作无法撤销。由“penstock start”启动的 Worker 随后会自动重启。',
  ),
  lastOfGroup: (group: string) =>
    say(
      `It is the last worker of group "${group}". New runs there wait until another starts.`,
      `它是分组“${group}”的最后一个 Worker，该分组的新运行将排队，直到有新的 Worker 启动。`,
    ),
  joining: say(
    'To add a worker, run "penstock worker --group NAME" with this studio’s DATABASE_URL, REDIS_URL and PENSTOCK_SECRET_KEY. Any worker takes the jobs of group "default". Tasks are the splits of runs that are spread over the pool.',
    '如需添加 Worker，请设置本服务的 DATABASE_URL、REDIS_URL 和 PENSTOCK_SECRET_KEY 后执行“penstock worker --group 分组名”。“default”分组的作业可由任意 Worker 运行。任务是分发到 Worker 池的运行切分。',
  ),
  started: say('Started', '启动时间'),
  heartbeat: say('Last heartbeat', '最近心跳'),
  none: say('No worker is online', '没有在线的 Worker'),
  noneHelp: say(
    'Runs, previews and connection tests wait for one. Start it with "penstock worker".',
    '运行作业、预览数据和测试连接都需要 Worker。请执行“penstock worker”启动。',
  ),
} satisfies Catalog
