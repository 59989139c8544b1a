import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const workerMessages = {
  online: say('Online', '在线'),
  offline: say('Offline', '离线'),
  group: say('Group', 'Worker 分组'),
  load: say('Runs / capacity', '运行中 / 容量'),
  started: say('Started', '启动时间'),
  heartbeat: say('Last heartbeat', '最近心跳'),
  none: say('No worker is online', '没有在线的 Worker'),
  noneHelp: say(
    'Runs, previews and connection tests wait for one. Start it with "penstock worker".',
    '运行作业、预览数据和测试连接都需要 Worker。请执行“penstock worker”启动。',
  ),
} satisfies Catalog
