import { formatCount, say } from '@penstock/core'
import { plural, type Catalog } from '@/i18n/use-messages.ts'

export const yamlMessages = {
  editor: say('The job as YAML', '作业的 YAML'),
  problems: say('Problems', '问题'),
  problemCount: (count: number) => say(plural(count, 'problem'), `${formatCount(count)} 个问题`),
  noProblems: say('No problems', '没有问题'),
  checking: say('Checking columns…', '正在检查字段…'),
  unchecked: say('Columns could not be checked', '无法检查字段'),
  line: (line: number) => say(`Line ${line}`, `第 ${line} 行`),
  unapplied: say(
    'Not applied. The job stays as it was before this error.',
    '尚未生效，作业仍保持出现此错误之前的内容。',
  ),
  revert: say('Discard this text', '放弃这些文本'),
  suggestHint: say('Ctrl+Space suggests keys and values', '按 Ctrl+空格 可补全键和值'),
  commentHint: say('Comments are not saved. Notes on the canvas are.', '注释不会被保存，请改用画布上的便签。'),
  required: say('required', '必填'),
  guardTitle: say('The YAML has an error', 'YAML 中有错误'),
  guardHelp: say(
    'What you typed since it was last valid is not part of the job. Correct it, or go on without it.',
    '自上次内容有效以来输入的文本尚未应用到作业中。请先改正，或放弃这些文本后继续。',
  ),
  correct: say('Correct it', '去改正'),
  goOn: say('Discard it and go on', '放弃并继续'),
} satisfies Catalog
