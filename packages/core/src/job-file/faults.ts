import type * as z from 'zod'
import { PenstockError, type Problem } from '../errors.ts'
import { formatCount, listNames, say, type Localized } from '../localized.ts'

export type Path = readonly (string | number)[]

/** A stretch of the text, in UTF-16 units. `line` and `column` are those of its start, from 1. */
export interface Span {
  readonly from: number
  readonly to: number
  readonly line: number
  readonly column: number
}

/** It quotes no value, since the text may hold a password. */
export interface TextFault extends Span {
  readonly problem: Problem
}

export const MOST_FAULTS = 100
const MOST_FAULTS_TOLD = 10

function told({ line, column, problem: { message, remedy } }: TextFault): Localized {
  return say(
    `Line ${line}, column ${column}: ${message.en}${remedy ? ` ${remedy.en}` : ''}`,
    `第 ${line} 行第 ${column} 列：${message.zh}${remedy?.zh ?? ''}`,
  )
}

/** Its message has a line for each of the first few faults. */
export class TextError extends PenstockError {
  readonly faults: readonly TextFault[]
  readonly lines: readonly Localized[]

  constructor(faults: readonly TextFault[]) {
    const inOrder = faults.toSorted((one, other) => one.from - other.from)
    const lines = inOrder.slice(0, MOST_FAULTS_TOLD).map(told)
    super('invalid', say(lines.map(({ en }) => en).join('\n'), lines.map(({ zh }) => zh).join('\n')))
    this.faults = inOrder
    this.lines = lines
  }
}

export function invalid(message: Localized, remedy?: Localized): Problem {
  return { code: 'invalid', message, ...(remedy && { remedy }) }
}

const TYPE_NAMES: Readonly<Record<string, Localized>> = {
  string: say('text', '文本'),
  number: say('a number', '数字'),
  int: say('a whole number', '整数'),
  boolean: say('true or false', ' true 或 false'),
  array: say('a list', '列表'),
  object: say('a set of keys and values', '键值映射'),
  record: say('a set of keys and values', '键值映射'),
}

function limitText(issue: z.core.$ZodIssueTooBig | z.core.$ZodIssueTooSmall): Localized {
  const isMost = issue.code === 'too_big'
  const limit = formatCount(Number(isMost ? issue.maximum : issue.minimum))
  const [en, zh] = isMost ? ['at most', '不能超过'] : ['at least', '不能少于']
  if (issue.origin === 'string' || issue.origin === 'array') {
    if (!isMost && limit === '1') return say('must not be empty', '不能为空')
    return issue.origin === 'string'
      ? say(`must have ${en} ${limit} characters`, `${zh} ${limit} 个字符`)
      : say(`must have ${en} ${limit} items`, `${zh} ${limit} 项`)
  }
  if (isMost) return say(`must be at most ${limit}`, `不能大于 ${limit}`)
  return issue.inclusive
    ? say(`must be at least ${limit}`, `不能小于 ${limit}`)
    : say(`must be more than ${limit}`, `必须大于 ${limit}`)
}

function demandOf(issue: z.core.$ZodIssue): Localized | undefined {
  if (issue.code === 'too_big' || issue.code === 'too_small') return limitText(issue)
  if (issue.code === 'invalid_type') {
    if (issue.input === undefined) return say('is missing', '未填写')
    const type = TYPE_NAMES[issue.expected]
    const needsQuotes = issue.expected === 'string' && typeof issue.input !== 'object'
    if (needsQuotes) return say('must be text, so put it in quotes', '必须是文本，请加上引号')
    return type && say(`must be ${type.en}`, `必须是${type.zh}`)
  }
  const choices = 'values' in issue ? issue.values : 'options' in issue ? issue.options : undefined
  const list = choices && listNames(choices.map(String), 30)
  return list ? say(`must be one of: ${list}`, `只能是以下之一：${list}`) : undefined
}

export interface PathProblem {
  readonly path: Path
  readonly problem: Problem
  /** The fault is the last key of the path, not its value. */
  readonly inKey?: boolean
}

/** Issues must have been made with `reportInput`. */
export function issueProblems(issues: readonly z.core.$ZodIssue[], within: Path = []): PathProblem[] {
  return issues.slice(0, MOST_FAULTS).flatMap((issue): PathProblem[] => {
    const path = [...within, ...issue.path.filter((key) => typeof key !== 'symbol')]
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.slice(0, MOST_FAULTS).map((key) => ({
        path: [...path, key],
        inKey: true,
        problem: invalid(
          say(`"${key.slice(0, 100)}" is not a key here.`, `此处没有“${key.slice(0, 100)}”这个配置项。`),
          say('Check its spelling and indentation.', '请检查拼写和缩进。'),
        ),
      }))
    }
    const key = path.findLast((part) => typeof part === 'string')
    const isItem = typeof path.at(-1) === 'number'
    const subject =
      key === undefined
        ? say('A job', '作业')
        : isItem
          ? say(`An item of "${key}"`, `“${key}”中的每一项`)
          : say(`"${key}"`, `“${key}”`)
    const demand = demandOf(issue)
    const message = demand
      ? say(`${subject.en} ${demand.en}.`, `${subject.zh}${demand.zh}。`)
      : say(`${subject.en} is not valid: ${issue.message}.`, `${subject.zh}无效：${issue.message}。`)
    return [{ path, problem: invalid(message) }]
  })
}
