// Replace, split and regex extract. Regular expressions are RE2's, which takes time in step with the text.
import { say } from '@penstock/core'
import { quoteText, SqlError } from '@penstock/duckdb'
import { madeColumn, originOf } from '../derive.ts'
import { evaluate } from '../expression/evaluate.ts'
import { slotOperand, TEXT } from '../expression/operands.ts'
import { fault } from '../faults.ts'
import { RowDraft } from '../rows/draft.ts'
import { newSlot } from '../rows/ops.ts'
import type { Planner, Step } from '../step.ts'
import { onText, TEXTS } from './text-op.ts'

/** `$1`, `${1}` and `\1` are groups, and `$$` and `\\` single signs. */
const REPLACEMENT_SIGNS = /[$\\](\d+)|\$\{(\d+)\}|\$\$|\\\\?/g
const LAST_REPLACEABLE_GROUP = 9

/** Refuses a pattern that is not valid. The result tells whether it has a group of some number. */
async function checkedPattern(
  step: Step,
  option: string,
  pattern: string,
): Promise<(group: number) => Promise<boolean>> {
  const duck = await step.duck()
  const faultOf = (sql: string): Promise<SqlError | undefined> =>
    evaluate(duck, sql).then(
      () => undefined,
      (error: unknown) => (error instanceof SqlError ? error : Promise.reject(error)),
    )
  const error = await faultOf(`regexp_matches('', ${quoteText(pattern)})`)
  if (error) {
    const message = say(`The regular expression is not valid: ${error.detail}.`, `正则表达式无效：${error.detail}。`)
    const remedy = say(
      'It follows RE2, which has no look-ahead, look-behind or back-references.',
      '语法遵循 RE2，不支持环视和反向引用。',
    )
    throw fault(step, [option], message, remedy, { offset: 0, length: pattern.length })
  }
  // A group that is missing is noticed only in a match.
  return async (group) => !(await faultOf(`regexp_extract_all('a', ${quoteText(`a|${pattern}`)}, ${group})`))
}

async function groupReplacement(step: Step<'replace'>): Promise<string> {
  const { find, replacement } = step.options
  const hasGroup = await checkedPattern(step, 'find', find)
  const groups = new Set(
    [...replacement.matchAll(REPLACEMENT_SIGNS)].map(([, bare, braced]) => Number(bare ?? braced ?? 0)),
  )
  for (const group of groups) {
    if (group <= LAST_REPLACEABLE_GROUP && (await hasGroup(group))) continue
    throw fault(
      step,
      ['replacement'],
      say(`The replacement cannot use group ${group}.`, `替换内容不能引用第 ${group} 个分组。`),
      say(
        'Use one of the first nine groups that the expression has. Write ${1}0 for a digit after a group, and $$ for $.',
        '只能引用表达式中已有的前九个分组。分组后紧跟数字请写作 ${1}0，$ 请写作 $$。',
      ),
    )
  }
  return replacement.replace(REPLACEMENT_SIGNS, (sign, bare?: string, braced?: string) => {
    if (sign === '$$') return '$'
    return (bare ?? braced) ? `\\${Number(bare ?? braced)}` : '\\\\'
  })
}

export const replace: Planner<'replace'> = async (step) => {
  const { column, into, ...settings } = step.options
  const { find, replacement, regex, firstOnly } = settings
  const draft = new RowDraft(step)
  const from = draft.field(['column'], column)
  const rewrite = quoteText(regex ? await groupReplacement(step) : replacement.replaceAll('\\', '\\\\'))
  const slot = onText(draft, from, (text) => {
    if (regex) return `regexp_replace(${text}, ${quoteText(find)}, ${rewrite}${firstOnly ? '' : ", 'g'"})`
    if (firstOnly) return `regexp_replace(${text}, regexp_escape(${quoteText(find)}), ${rewrite})`
    return `replace(${text}, ${quoteText(find)}, ${quoteText(replacement)})`
  })
  const made = madeColumn(into ?? from.column.name, TEXT, from.column.nullable, originOf(step, settings, [from.column]))
  draft.add(['into'], { column: made, slot }, from)
  return { out: draft.finish() }
}

export const split: Planner<'split'> = (step) => {
  const { column, separator, into } = step.options
  const draft = new RowDraft(step)
  const from = draft.field(['column'], column)
  const parts = onText(draft, from, (text) => `string_split(${text}, ${quoteText(separator)})`, TEXTS)
  const operands = [slotOperand(parts, from.column.name)]
  for (const [i, name] of into.entries()) {
    const [place, isLast] = [i + 1, i === into.length - 1]
    const rest = `case when len(${parts.name}) >= ${place} then array_to_string(${parts.name}[${place}:], ${quoteText(separator)}) end`
    const slot = newSlot(TEXT, true)
    draft.ops.push({
      kind: 'sql',
      sql: isLast ? rest : `${parts.name}[${place}]`,
      operands,
      output: slot,
      column: name,
    })
    const origin = originOf(step, { separator, place, isLast }, [from.column])
    draft.add(['into', i], { column: madeColumn(name, TEXT, from.column.nullable || i > 0, origin), slot }, from)
  }
  return { out: draft.finish() }
}

export const regexExtract: Planner<'regex-extract'> = async (step) => {
  const { column, pattern, into } = step.options
  const draft = new RowDraft(step)
  const from = draft.field(['column'], column)
  const hasGroup = await checkedPattern(step, 'pattern', pattern)
  const hasEnough = await hasGroup(into.length)
  if (!hasEnough && into.length > 1) {
    const message = say(
      'There are more new columns than the expression has groups.',
      '新字段的个数多于正则表达式的分组数。',
    )
    throw fault(
      step,
      ['into'],
      message,
      say('Put brackets around each part to take.', '请用括号括起要提取的每个部分。'),
    )
  }
  for (const [i, name] of into.entries()) {
    const group = hasEnough ? i + 1 : 0
    // Unlike regexp_extract, it tells a group that did not match from one that matched nothing.
    const slot = onText(draft, from, (text) => `regexp_extract_all(${text}, ${quoteText(pattern)}, ${group})[1]`)
    draft.add(
      ['into', i],
      { column: madeColumn(name, TEXT, true, originOf(step, { pattern, group }, [from.column])), slot },
      from,
    )
  }
  return { out: draft.finish() }
}
