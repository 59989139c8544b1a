import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const parameterMessages = {
  localParameters: say('Local parameters', '本地参数'),
  help: say(
    'Use one as ${name} in a query, filter, path, name or partition value. A run can give it another value.',
    '可在查询、过滤条件、路径、名称和分区值中以 ${名称} 引用；每次运行时可以另行赋值。',
  ),
  parameters: say('Parameters', '参数'),
  add: say('Add parameter', '添加参数'),
  edit: (name: string) => say(`Edit parameter ${name}`, `编辑参数 ${name}`),
  remove: (name: string) => say(`Remove parameter ${name}`, `删除参数 ${name}`),
  moveUp: (name: string) => say(`Move ${name} up`, `上移 ${name}`),
  actions: say('Actions', '操作'),
  name: say('Name', '参数名'),
  badName: say('Use letters, digits and _, and start with no digit.', '只能使用字母、数字和 _，且不能以数字开头。'),
  nameTaken: say('Another parameter has this name.', '已有同名参数。'),
  value: say('Value', '参数值'),
  valueHelp: say(
    'Text, which may hold time expressions and the parameters above it.',
    '可以包含时间表达式，以及排在它之前的参数。',
  ),
  valueNow: say('If run now', '当前取值'),
  now: say('If run now:', '当前取值：'),
  insert: say('Insert a parameter or a time', '插入参数或时间表达式'),
  times: say('Time expressions', '时间表达式'),
  builtIn: say('Built in', '内置参数'),
  today: say('Today', '今天'),
  yesterday: say('Yesterday', '昨天'),
  weekAgo: say('A week ago', '一周前'),
  lastHour: say('An hour ago', '一小时前'),
  lastMonth: say('Last month', '上个月'),
  monthStart: say('Start of the month', '本月第一天'),
  rightNow: say('Now', '当前时间'),
  runWith: say('Run with parameters', '带参数运行'),
  runWithHelp: say('These values apply to this run only.', '以下取值仅对本次运行生效。'),
  time: say('Time to count from', '基准时间'),
  timeHelp: (zone: string) =>
    say(
      `In ${zone}. Time expressions count from it; left empty, it is now.`,
      `时区为 ${zone}。时间表达式以它为基准；留空则为当前时间。`,
    ),
  badTime: say('There is no such time in this zone.', '该时区中不存在这个时间。'),
  becomes: say('Becomes:', '取值：'),
  valueInRun: say('In this run', '本次取值'),
  given: say('Given for this run', '本次指定'),
} satisfies Catalog
