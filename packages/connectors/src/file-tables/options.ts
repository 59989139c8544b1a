// What the manifests of all connectors that write files share.
import { option, say } from '@penstock/core'
import * as z from 'zod'

export const rowsPerFileOption = option(z.int().min(1).max(2_000_000_000).optional(), {
  label: say('Rows per file', '分割文件（每个文件的行数）'),
  help: say('By default each task writes one file for each partition.', '默认每个任务为每个分区写一个文件。'),
})

export const FILE_GUARANTEE = say(
  'Each table lands exactly once. A reader may see a commit in progress.',
  '每张表只写入一次；读取方可能看到正在进行的提交。',
)

export const NO_UPSERT = say(
  'Rows in files cannot be changed in place. Use append, which keeps each version of a row, or overwrite.',
  '文件中的行无法就地修改。请使用追加（保留每行的各个版本）或覆盖。',
)
