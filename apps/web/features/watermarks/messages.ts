import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const watermarkMessages = {
  watermarks: say('Watermarks', '水位'),
  watermark: say('Watermark', '水位'),
  table: say('Table', '表'),
  nextRun: say('The next run reads', '下次运行读取'),
  everything: say('Everything', '全部数据'),
  from: (value: string) => say(`From ${value}`, `${value} 起`),
  none: say('None yet', '暂无'),
  notes: say('Notes', '提示'),
  fromEachDevice: say('From each device’s watermark', '从各设备自己的水位起'),
  deviceHelp: say(
    'Each device has its own watermark, and is read from there less the lookback. The latest of them is shown.',
    '每个设备都有各自的水位，并从“水位减去回溯范围”处读取；这里显示的是其中最晚的一个。',
  ),
  help: say(
    'A run reads from the watermark less the lookback, and rows whose cursor is NULL. It writes only what the target lacks.',
    '每次运行读取“水位减去回溯范围”之后的行以及增量字段为 NULL 的行，只写入目标表缺少的数据。',
  ),
  notReady: say('Watermarks appear once the job can run', '作业配置完成后即可查看水位'),
  noTables: say('No table has a cursor', '没有设置了增量字段的表'),
  unindexed: say('No index', '无索引'),
  unindexedIn: (source: boolean, target: boolean) =>
    say(
      `The cursor has no index in the ${[source && 'source', target && 'target'].filter(Boolean).join(' or the ')}, so each run scans the whole table.`,
      `增量字段在${[source && '源表', target && '目标表'].filter(Boolean).join('和')}中没有索引，每次运行都会扫描全表。`,
    ),
  waiting: (count: number) => say(`${formatCount(count)} rejected`, `${formatCount(count)} 行待重试`),
  adoptable: say('Can adopt', '可接管'),
  actionsFor: (table: string) => say(`Actions for ${table}`, `${table}的操作`),
  actions: say('Actions', '操作'),
  forAll: say('All tables', '所有表'),
  appliesTo: (tables: readonly string[] | undefined) => {
    if (!tables) return say('This starts a run for all tables.', '将对所有表启动一次运行。')
    return tables.length === 1
      ? say(`This starts a run for ${tables[0]}.`, `将对表 ${tables[0]} 启动一次运行。`)
      : say(
          `This starts a run for ${plural(tables.length, 'table')}.`,
          `将对 ${formatCount(tables.length)} 张表启动一次运行。`,
        )
  },
  everyShard: say('It covers every shard.', '所有分片都会执行。'),
  everyTarget: say('It covers every target that a table goes to.', '该表写入的所有目标都会执行。'),
  reload: say('Reload a range', '按范围补数'),
  reloadHelp: say(
    'Reads this range of the cursor again and writes the rows that the target lacks. Nothing is doubled, and the watermark stays.',
    '重新读取增量字段在此范围内的行，写入目标表缺少的数据。不会产生重复，水位保持不变。',
  ),
  reloadSubmit: say('Reload', '开始补数'),
  rangeFrom: say('From', '起始值'),
  rangeThrough: say('Through', '结束值'),
  noLimit: say('No limit', '不限'),
  rangeHelp: (zone: string) =>
    say(
      `Both ends are included. Write 2024-05-01, 2024-05-01 08:30:00 or a whole number; a time with no zone is in ${zone}.`,
      `包含两端。可填写 2024-05-01、2024-05-01 08:30:00 或整数；未注明时区的时间按 ${zone} 处理。`,
    ),
  'retry-rejected': say('Retry rejected rows', '重试被拒绝的行'),
  'retry-rejectedHelp': say(
    'Reads the range in which earlier runs rejected rows again, and writes those that fit now. Correct the values or widen the target first.',
    '重新读取以往运行中出现被拒绝行的范围，写入现在可以容纳的行。请先修正数据或放宽目标字段。',
  ),
  'retry-rejectedSubmit': say('Retry', '重试'),
  adopt: say('Adopt', '接管'),
  adoptHelp: say(
    'Takes over a target that is already filled: its greatest cursor becomes the watermark. Older rows are taken on trust, and runs will not bring any that are missing. Verify finds those.',
    '接管已有数据的目标表：以其增量字段的最大值作为水位。更早的数据将视为已同步，即使缺失也不会再读取，可通过“校验”找出。',
  ),
  adoptSubmit: say('Adopt', '接管'),
  reset: say('Reset', '重置水位'),
  resetHelp: say(
    'Forgets the watermark. The next run reads the whole source, which can take long, and writes what the target lacks. No row is deleted or doubled.',
    '清除水位。下次运行将读取全部源数据（可能耗时较长），并写入目标表缺少的行。不会删除数据，也不会产生重复。',
  ),
  resetSubmit: say('Reset', '重置'),
  startsFromNow: say('Starts from now, and sends nothing', '从现在开始，不发送已有的行'),
  sentHelp: say(
    'A run reads from the watermark less the lookback, and sends the rows that this job has not sent yet.',
    '每次运行读取“水位减去回溯范围”之后的行，只发送此作业尚未发送过的数据。',
  ),
  skip: say('Skip to now', '跳到当前'),
  skipHelp: say(
    'Takes every row that is there now as sent, without sending it. Use it when too many have piled up.',
    '将当前已有的行全部视为已发送，但不实际发送。适用于积压过多的情况。',
  ),
  skipSubmit: say('Skip', '跳过'),
  forget: say('Reset', '重置水位'),
  forgetHelp: say(
    'Forgets what was sent. The next run is a first run: it starts from now or sends every row again, as the job says.',
    '清除发送记录。下次运行将视为首次运行：按作业的设置，从那时开始，或重新发送所有行。',
  ),
  forgetSubmit: say('Reset', '重置'),
} satisfies Catalog
