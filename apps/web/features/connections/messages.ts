import { say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const connectionMessages = {
  newConnection: say('New connection', '新建数据源'),
  search: say('Search connections', '搜索数据源'),
  none: say('No connections yet', '还没有数据源'),
  noneHelp: say(
    'A connection holds the address and login of a database, Hive or a file store. Jobs read from and write to it.',
    '数据源保存数据库、Hive 或文件存储的地址和登录信息，供作业读取和写入。',
  ),
  localFiles: say('Local files', '本地文件'),
  localHelp: say(
    'A folder on the studio’s own machine. A relative one lies in its files folder, where you can upload and download.',
    'Penstock 所在机器上的目录。相对路径位于其文件目录下，可在页面中上传和下载。',
  ),
  automatic: say('Automatic', '自动'),
  yes: say('Yes', '是'),
  no: say('No', '否'),
  type: say('Type', '类型'),
  address: say('Address', '地址'),
  usedBy: say('Used by', '引用作业'),
  jobCount: (count: number) => say(plural(count, 'job'), `${count} 个作业`),
  updated: say('Updated', '更新时间'),
  actions: say('Actions', '操作'),
  editNamed: (name: string) => say(`Edit ${name}`, `编辑 ${name}`),
  deleteNamed: (name: string) => say(`Delete ${name}`, `删除 ${name}`),
  deleteHelp: say(
    'Penstock forgets its address and secrets. The database itself is not touched.',
    'Penstock 将删除其地址和密钥，数据库本身不受影响。',
  ),
  inUse: say(
    'These jobs use it. Point them at another connection, or delete them, first.',
    '以下作业正在使用该数据源，请先修改或删除这些作业。',
  ),
  pasteUrl: say('Fill in from a URL', '从 URL 填写'),
  badUrl: (schemes: string) =>
    say(`Paste a URL that starts with one of: ${schemes}.`, `请粘贴以下列前缀开头的 URL：${schemes}。`),
  ignored: (names: string) => say(`Not used from the URL: ${names}.`, `已忽略 URL 中的参数：${names}。`),
  invalid: say('This value is not allowed.', '该值无效。'),
  notWebhook: say(
    'Paste the whole address, from https:// to the end of its key.',
    '请粘贴完整地址，从 https:// 开始，到 key 的末尾为止。',
  ),
  advanced: say('Advanced', '高级选项'),
  secretKept: say('Saved. Leave empty to keep it.', '已保存，留空则不修改。'),
  secretAgain: say('The address changed, so enter it again.', '地址已修改，请重新输入。'),
  forgetSecret: say('Remove the saved value', '清除已保存的值'),
  test: say('Test', '测试连接'),
  connected: (server: string) => say(`Connected to ${server}`, `已连接到 ${server}`),
  probeDetail: (user: string, milliseconds: number) =>
    user
      ? say(`As ${user}, in ${milliseconds} ms.`, `用户 ${user}，耗时 ${milliseconds} 毫秒。`)
      : say(`In ${milliseconds} ms.`, `耗时 ${milliseconds} 毫秒。`),
  nothingPosted: say('The key is right. Nothing was posted to the group.', 'key 有效，未向群里发送任何消息。'),
  generator: say('Generator', '数据生成器'),
  nothingToSet: say(
    'It connects to nothing. A job says which rows it makes: random ones, or your own.',
    '无需连接任何服务。在作业中定义要生成的数据：随机数据或自定义数据行。',
  ),
  wecom: say('WeCom', '企业微信'),
  notEncrypted: say('Not encrypted.', '连接未加密。'),
  encrypted: say('Encrypted; the certificate was not verified.', '连接已加密，未校验证书。'),
  verified: say('Encrypted, and the certificate is verified.', '连接已加密，证书已校验。'),
  chooseDatabase: say('Choose a database', '请选择库'),
  chooseTable: say('Choose a table', '请选择表'),
  browseHelp: say('See its columns and its first rows.', '查看字段并预览数据。'),
} satisfies Catalog
