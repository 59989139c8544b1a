import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const readingMessages = {
  addFiles: say('Add by path', '按路径添加'),
  addFilesTitle: say('Add a file, folder or pattern', '添加文件、目录或通配符'),
  settings: say('Read settings', '读取设置'),
  settingsOf: (table: string) => say(`Read settings of ${table}`, `${table} 的读取设置`),
  settingsOfAll: say('Read settings of all tables', '所有表的读取设置'),
  allHelp: (table: string) =>
    say(`A table’s own settings come first. The preview is of ${table}.`, `单张表自己的设置优先。预览的是 ${table}。`),
  inferred: say('Inferred from each file', '按文件自动识别'),
  tableName: say('Table name', '源表名称'),
  columnTypes: say('Column types', '字段类型'),
  typeOf: (column: string) => say(`Type of ${column}`, `${column} 的类型`),
  badType: say('Use a type such as text, int64 or date.', '请使用 text、int64、date 等类型。'),
  noTypes: say('Columns appear once the files can be read.', '文件可以读取后，这里会列出字段。'),
  needsPath: say('Enter a path to see its rows', '输入路径后即可预览数据'),
  unreadable: say('Cannot be read', '无法读取'),
  onlyNew: say('Only new files', '仅读取新文件'),
  files: say('Source files', '来源文件'),
  onlyNewHelp: say(
    'Each run reads only the files that no earlier run has loaded.',
    '每次运行只读取以往运行未加载过的文件。',
  ),
  reset: say('Forget loaded files', '清除已加载记录'),
  resetHelp: say(
    'Forgets which files were loaded. The next run loads every file again, and rows that are already in the target are added a second time.',
    '清除已加载文件的记录。下次运行将重新加载所有文件，目标表中已有的行会被再次追加。',
  ),
  adopt: say('Take present files as loaded', '将现有文件标记为已加载'),
  adoptHelp: say(
    'Before the first run, the files that are there count as loaded, unread. Later, it accepts loaded files that have changed since, without reading them again; new files are still loaded.',
    '首次运行之前：将现有文件视为已加载，不读取它们。此后：按现状接受加载后又发生变化的文件，不再重新读取；新文件仍会被加载。',
  ),
} satisfies Catalog
