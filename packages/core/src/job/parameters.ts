// Fills `${name}` and `$[time expression]` into a job's text.
import { PenstockError } from '../errors.ts'
import { listNames, say } from '../localized.ts'
import { timeExpression } from '../values/time-expression.ts'
import { TimeZone } from '../values/time-zone.ts'
import type { JobDocument } from './document.ts'
import { fillSql, type Piece } from './sql-parameters.ts'
import type { SqlRules } from './sql-tokens.ts'

/** What differs from one run of a job to the next. */
export interface RunInputs {
  /** What time expressions count from, in milliseconds since 1970. */
  readonly time: number
  /** Take the place of the document's own values. */
  readonly parameters?: Readonly<Record<string, string>>
  readonly jobName?: string
  readonly jobId?: string
  readonly runId?: string
  /** A firing, or a rerun of one. Its work is its own, so it goes on with no unfinished run for another time. */
  readonly isFiring?: boolean
  /** For a rerun of failed tables: the `tableIdentity` of those that need not be loaded again. */
  readonly landed?: readonly string[]
}

const SYSTEM_TIMES: Readonly<Record<string, string>> = {
  'system.biz.date': 'yyyyMMdd-1',
  'system.biz.curdate': 'yyyyMMdd',
  'system.datetime': 'yyyyMMddHHmmss',
}

/** A job is both the task and the workflow that a scheduler would have. */
const SYSTEM_NAMES: Readonly<Record<string, 'jobName' | 'jobId' | 'runId'>> = {
  'system.task.definition.name': 'jobName',
  'system.task.definition.code': 'jobId',
  'system.task.instance.id': 'runId',
  'system.workflow.definition.name': 'jobName',
  'system.workflow.definition.code': 'jobId',
  'system.workflow.instance.id': 'runId',
}

export const BUILT_IN_PARAMETERS: readonly string[] = [...Object.keys(SYSTEM_TIMES), ...Object.keys(SYSTEM_NAMES)]

const PLACEHOLDER = /\$(\$?)(?:\{([A-Za-z_][\w.]{0,63})\}|\[([^[\]\n]{1,128})\])/g
/** Tells a mistyped time expression from a JSON path, such as `$[0]`. */
const MEANT_AS_TIME = /yy|YY|MM|dd|DD|HH/
const MOST_CHARACTERS = 65_535

type Declared = Pick<JobDocument, 'parameters'> & { readonly settings: { readonly timeZone: string } }

/** The values that a job's parameters have in one run. A fault in them is an `invalid` error. */
export class Parameters {
  /** Each placeholder that has been filled so far, with its value. */
  readonly used = new Map<string, string>()
  private readonly known = new Map<string, string>()
  private readonly zone: TimeZone
  private readonly time: number

  constructor({ parameters = [], settings }: Declared, inputs: RunInputs) {
    this.zone = new TimeZone(settings.timeZone)
    this.time = inputs.time
    for (const [name, input] of Object.entries(SYSTEM_NAMES)) this.known.set(name, inputs[input] ?? input)
    const given = new Map(Object.entries(inputs.parameters ?? {}))
    for (const name of given.keys()) {
      if (!parameters.some((parameter) => parameter.name === name) && !BUILT_IN_PARAMETERS.includes(name))
        throw unknown(
          name,
          parameters.map((parameter) => parameter.name),
        )
    }
    for (const [name, value] of given) if (BUILT_IN_PARAMETERS.includes(name)) this.known.set(name, this.fill(value))
    for (const { name, value } of parameters) {
      const filled = this.fill(given.get(name) ?? value)
      if (filled.length > MOST_CHARACTERS)
        throw new PenstockError('invalid', say(`The value of "${name}" is too long.`, `参数“${name}”的值过长。`))
      this.known.set(name, filled)
    }
    this.used.clear()
  }

  /** The job's own parameters, in order. */
  get values(): Record<string, string> {
    return Object.fromEntries([...this.known].filter(([name]) => !name.startsWith('system.')))
  }

  fill(text: string): string {
    return this.pieces(text)
      .map((piece) => piece.text)
      .join('')
  }

  /** A value stays a value, wherever in the statement it stands. */
  fillSql(text: string, rules: SqlRules): string {
    return fillSql(this.pieces(text), rules)
  }

  /** A value cannot end the string that it stands in. Outside any, it becomes one, unless it is a number or boolean. */
  fillJson(text: string): string {
    return this.pieces(text).reduce((filled, piece) => {
      if (!piece.isValue) return filled + piece.text
      const isInString = filled.replace(/"(?:[^"\\]|\\.)*"/gs, '').includes('"')
      const quoted = JSON.stringify(piece.text)
      if (isInString) return filled + quoted.slice(1, -1)
      return filled + (/^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false|null)$/.test(piece.text) ? piece.text : quoted)
    }, '')
  }

  /** A node, or any part of one, with all its text filled. */
  fillAll<Value>(value: Value, rules: SqlRules = { backslashEscapes: false }): Value {
    const fill = (item: unknown, key: string): unknown => {
      if (typeof item === 'string') {
        if (!item.includes('$') || key === 'id' || key === 'label' || key === 'connection') return item
        if (key === 'body') return this.fillJson(item)
        return /^(?:query|filter|condition|expression|sqlBefore|sqlAfter|script)$/.test(key)
          ? this.fillSql(item, rules)
          : this.fill(item)
      }
      if (Array.isArray(item)) return item.map((inner) => fill(inner, key))
      if (item === null || typeof item !== 'object') return item
      const filled = Object.fromEntries(Object.entries(item).map(([name, inner]) => [name, fill(inner, name)]))
      const varies = ['constant', 'value'].some((name) => filled[name] !== (item as Record<string, unknown>)[name])
      return varies ? { varies, ...filled } : filled
    }
    return fill(value, '') as Value
  }

  private pieces(text: string): Piece[] {
    const pieces: Piece[] = []
    let at = 0
    for (const { 0: whole, 1: escaped, 2: name, 3: expression = '', index } of text.matchAll(PLACEHOLDER)) {
      if (name === undefined && !MEANT_AS_TIME.test(expression) && !this.timeOf(expression)) continue
      pieces.push({ text: text.slice(at, index) })
      at = index + whole.length
      const value = escaped ? whole.slice(1) : name === undefined ? this.timeOrThrow(expression) : this.valueOf(name)
      if (!escaped) this.used.set(whole, value)
      pieces.push({ text: value, isValue: !escaped })
    }
    return [...pieces, { text: text.slice(at) }]
  }

  private timeOf(expression: string): string | undefined {
    return timeExpression(expression, this.time, this.zone)
  }

  private timeOrThrow(expression: string): string {
    const value = this.timeOf(expression)
    if (value !== undefined) return value
    throw new PenstockError(
      'invalid',
      say(`$[${expression}] is not a time expression.`, `$[${expression}] 不是有效的时间表达式。`),
      say(
        'Write it like $[yyyyMMdd-1], $[HH-1/24] or $[add_months(yyyyMM,-1)]; $$[ is a plain $[.',
        '请参考 $[yyyyMMdd-1]、$[HH-1/24] 或 $[add_months(yyyyMM,-1)] 的写法；$$[ 表示普通的 $[。',
      ),
    )
  }

  private valueOf(name: string): string {
    const value =
      this.known.get(name) ?? (Object.hasOwn(SYSTEM_TIMES, name) ? this.timeOf(SYSTEM_TIMES[name]!) : undefined)
    if (value === undefined) throw unknown(name, Object.keys(this.values))
    return value
  }
}

function unknown(name: string, known: readonly string[]): PenstockError {
  const list = listNames(known)
  return new PenstockError(
    'invalid',
    say(`The job has no parameter "${name}".`, `作业中没有参数“${name}”。`),
    say(
      `Add it to the job’s parameters${list && ` (${list})`}, before any that uses it; $\${ is a plain \${.`,
      `请将其添加到作业的本地参数${list && `（${list}）`}中，并放在引用它的参数之前；$\${ 表示普通的 \${。`,
    ),
  )
}
