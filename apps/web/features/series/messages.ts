import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const seriesMessages = {
  chart: say('Chart', '趋势图'),
  chartOf: (measurement: string) => say(`${measurement} over time`, `${measurement} 随时间的变化`),
  measurement: say('Measurement', '测点'),
  devices: say('Devices', '设备'),
  moreDevices: (count: number) =>
    say(`${plural(count, 'more device')} not drawn`, `另有 ${formatCount(count)} 个设备未绘制`),
  noValues: say('It has no value in these rows.', '该测点在这些行中没有值。'),
  whatToRead: say('What each run reads', '读取范围'),
  byTime: say('Incremental by time', '按时间增量同步'),
  byTimeHelp: say(
    'The first run copies everything, and later runs only what is newer.',
    '首次运行同步全部数据，之后只同步更新的数据。',
  ),
  perDevice: say(
    'Each device has its own watermark, so one that is hours behind, or new with old data, loses nothing.',
    '每个设备都有各自的水位，因此滞后数小时的设备或带有历史数据的新设备都不会漏数。',
  ),
  lookbackHelp: say(
    'Lookback finds a device’s points that arrive out of order.',
    '回溯用于找回同一设备乱序到达的数据点。',
  ),
  addPathTitle: say('Add a device or a path pattern', '添加设备或路径通配符'),
  path: say('Path', '路径'),
  pathHelp: say(
    '* is one level and ** any number. All the devices that match are one table.',
    '* 匹配一层，** 匹配任意多层；匹配到的所有设备合为一张表。',
  ),
  needsQuery: say('Write a query, then press Preview', '输入查询后点击“预览数据”'),
  boundsHelp: say(
    'A bound is a count of the server’s time unit, or a time such as 2025-01-31 08:00:00.',
    '时间上下界可以是服务器时间单位的整数，也可以是 2025-01-31 08:00:00 这样的时间。',
  ),
  nameOf: (column: string) => say(`Name of ${column}`, `${column} 的名称`),
  badNames: say('Each name must differ from the others, and not be a number.', '名称不能重复，也不能是纯数字。'),
  reset: say('Reset', '重置'),
} satisfies Catalog
