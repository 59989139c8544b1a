import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const fileMessages = {
  files: say('Files', '文件'),
  path: say('Folder path', '目录路径'),
  size: say('Size', '大小'),
  modified: say('Modified', '修改时间'),
  actions: say('Actions', '操作'),
  upload: say('Upload', '上传文件'),
  chooser: say('Files to upload', '要上传的文件'),
  uploading: (name: string) => say(`Uploading ${name}…`, `正在上传 ${name}…`),
  uploaded: (name: string) => say(`Uploaded ${name}`, `已上传 ${name}`),
  limit: (size: string) =>
    say(`Drop files here to upload them, up to ${size} each.`, `可将文件拖到此处上传，单个文件不超过 ${size}。`),
  tooLarge: (name: string, size: string) => say(`${name} is larger than ${size}.`, `${name} 超过了 ${size}。`),
  more: say('Only the first 10,000 are listed.', '仅显示前 10,000 项。'),
  none: say('No files here', '此目录中没有文件'),
  noneHelp: say(
    'Upload CSV, JSON, Excel, Parquet, ORC or Arrow files. Each file, and each folder of files, is a table.',
    '可上传 CSV、JSON、Excel、Parquet、ORC 或 Arrow 文件。每个文件或每个目录就是一张表。',
  ),
  download: (name: string) => say(`Download ${name}`, `下载 ${name}`),
  deleteNamed: (name: string) => say(`Delete ${name}`, `删除 ${name}`),
  deleteHelp: say('It is deleted from the disk, for good.', '将从磁盘上永久删除。'),
  replace: say('Replace', '替换'),
  replaceNamed: (name: string) => say(`Replace ${name}?`, `替换 ${name}？`),
  replaceHelp: say(
    'This folder already has a file of that name. Its contents will be lost.',
    '该目录中已有同名文件，替换后其内容将丢失。',
  ),
} satisfies Catalog
