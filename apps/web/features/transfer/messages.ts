import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const transferMessages = {
  export: say('Export as a file', '导出为文件'),
  exportHelp: say(
    'The file holds the job as it is now, with its connections and none of their secrets.',
    '文件包含作业的当前内容及其数据源，不含任何机密信息。',
  ),
  unfinished: say('The job is not finished, so the file will not run yet.', '作业尚未配置完成，此文件暂时无法运行。'),
  file: say('The file', '文件内容'),
  setThese: say('Set these environment variables', '请设置以下环境变量'),
  secretOf: (option: string, connection: string) => say(`${option} of "${connection}"`, `“${connection}”的${option}`),
  runIt: say('Run it', '运行命令'),
  ownProgress: say(
    'The command line keeps its own record of what has been loaded or sent, apart from the studio’s.',
    '命令行会单独记录已同步或已发送的内容，不与此处共享。',
  ),
  download: say('Download', '下载'),
  import: say('Import a job file', '导入作业文件'),
  importShort: say('Import', '导入'),
  chooseFile: say('Choose a file', '选择文件'),
  dropTitle: say('Drop a job file here', '将作业文件拖到此处'),
  dropHelp: say(
    'An export, or any Penstock job in YAML or JSON.',
    '导出的文件，或任何 YAML、JSON 格式的 Penstock 作业。',
  ),
  anotherFile: say('Choose another', '重新选择'),
  nodeCount: (count: number) => say(plural(count, 'node'), `${formatCount(count)} 个节点`),
  variables: say('Variables', '变量'),
  variablesHelp: say(
    'Their values become part of the job, so give no secret here. One left empty stays as it is written.',
    '这些值会写入作业，请勿填写机密信息；留空则保持原样。',
  ),
  connectionFor: (name: string) => say(`Connection for "${name}"`, `“${name}”使用的数据源`),
  create: say('Create it from the file', '按文件中的配置新建'),
  setUp: say('Set up a new one…', '手动新建…'),
  later: say('Choose later', '稍后选择'),
  saved: say('Saved connections', '已有的数据源'),
  name: say('Same name', '名称相同'),
  address: say('Same address', '地址相同'),
  isNew: say('New', '新建'),
  secretsHelp: say('Passwords are encrypted, and kept with the connection alone.', '密码会加密，且只保存在数据源中。'),
  newConnection: say('New connection', '新建数据源'),
} satisfies Catalog
