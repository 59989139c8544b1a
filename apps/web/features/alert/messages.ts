import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const alertMessages = {
  rows: say('Rows to watch', '监控的数据'),
  rowsHelp: say('Each row that newly appears here is sent.', '这里每出现一个新行，就会发送一次。'),
  query: say('A query', '查询'),
  table: say('A table', '表'),
  sql: say('SQL', 'SQL'),
  sqlHelp: say(
    'Include a time or ID that rises with each new row. Leave out values such as now(): a row that changes is sent again.',
    '请在结果中包含随新行递增的时间或 ID 字段。不要包含 now() 之类的值，因为内容变化的行会再次发送。',
  ),
  tableLabel: say('Table', '表'),
  chooseTable: say('Choose a table', '请选择表'),
  check: say('Check and preview', '检查并预览'),
  cursorHelp: say('The time, date or ID that tells new rows.', '用于识别新行的时间、日期或 ID。'),
  noCursor: say('No field is a time, date or integer. Add one.', '没有时间、日期或整数字段，请添加一个。'),
  cursorGone: say('This field is no longer among them.', '该字段已不存在或不可用。'),
  lookbackHelp: say('Finds rows that commit late.', '用于找回延迟提交的行。'),
  needsSource: say('Choose the source first', '请先选择来源'),
  needsSourceHelp: say('Its connection and database are in the first step.', '请在第一步中选择数据源和库。'),
  needsTarget: say('Choose the target first', '请先选择目标'),
  needsTargetHelp: say('Its connection is in the first step.', '请在第一步中选择数据源。'),
  noPreview: say('Its rows will show here', '数据将显示在这里'),

  message: say('Message', '消息'),
  insert: say('Insert', '插入字段'),
  insertField: (name: string) => say(`Insert ${name}`, `插入 ${name}`),
  afterEach: say('Press Enter after each', '每输入一个后按回车'),
  firstRun: say('The first run', '首次运行'),
  'from-now': say('Starts from now, and sends nothing', '从现在开始，不发送已有的行'),
  everything: say('Sends the rows already there', '发送已有的全部行'),
  preview: say('As the group will see it', '群里看到的效果'),
  fromRows: say('Made from the first rows.', '根据最前面的数据生成。'),
  madeUp: say('There is no row just now, so the values are made up.', '当前没有数据，以上为示例值。'),
  noSample: say('Choose the rows, and their message shows here.', '选择数据后，这里会显示对应的消息。'),
  inParts: (count: number) =>
    say(`It is too long for one message, so it comes in ${count}.`, `内容过长，将拆成 ${count} 条消息。`),
  sendTest: say('Send a test', '发送测试消息'),
  sendTestHelp: say(
    'This really posts to the group, with any mentions.',
    '会真正发送到群里；如设置了提醒，也会提醒成员。',
  ),
  sent: say('The robot accepted it. Look in the group.', '机器人已接收，请到群里查看。'),

  hello: say('A test from Penstock.', '这是来自 Penstock 的测试消息。'),
  takesMessages: say('This connection only takes messages', '此数据源只用于接收消息'),
  takesMessagesHelp: say(
    'Choose it as a job’s target. “Test” checks its key and posts nothing; “Send a test” posts one line to the group.',
    '请在作业中将它选为目标。“测试连接”只校验 key，不会发消息；“发送测试消息”会向群里发送一行文字。',
  ),
} satisfies Catalog
