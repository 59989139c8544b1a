// Parsed YAML that still knows where each value stands.
import { Composer, CST, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser, type Document } from 'yaml'
import type { Problem } from '../errors.ts'
import { formatCount, say, type Localized } from '../localized.ts'
import { invalid, TextError, type Path, type PathProblem, type Span, type TextFault } from './faults.ts'

/** Of a job's text, also once its aliases are written out. */
export const MAX_TEXT_LENGTH = 8_000_000
/** Keys, values and list items. */
export const MAX_TEXT_VALUES = 1_000_000
export const MAX_NESTING = 64

const SPLIT_IT = say('Split the job in two.', '请将作业拆分为多个。')

export const TOO_LONG = invalid(
  say(
    `A job’s text may have at most ${formatCount(MAX_TEXT_LENGTH)} characters, with its aliases written out.`,
    `作业文本（展开别名后）不能超过 ${formatCount(MAX_TEXT_LENGTH)} 个字符。`,
  ),
  SPLIT_IT,
)
const TOO_MANY = invalid(
  say(
    `A job’s text may have at most ${formatCount(MAX_TEXT_VALUES)} keys and values.`,
    `作业文本中的键和值不能超过 ${formatCount(MAX_TEXT_VALUES)} 个。`,
  ),
  SPLIT_IT,
)
export const TOO_DEEP = invalid(
  say(`Values may be nested at most ${MAX_NESTING} deep.`, `嵌套不能超过 ${MAX_NESTING} 层。`),
  say('Check the brackets and the indentation.', '请检查括号和缩进。'),
)

const INDENT = say('Line it up with the keys or items beside it.', '请与同级的键或列表项对齐。')
const QUOTE = say(
  'Check the indentation, and put a value that holds ": " in quotes.',
  '请检查缩进；含有“: ”的值需要加引号。',
)
const SYNTAX_REMEDIES: Readonly<Record<string, Localized>> = {
  BAD_INDENT: say('Check the indentation, and close each bracket.', '请检查缩进以及括号是否闭合。'),
  TAB_AS_INDENT: say('Indent with spaces, not tabs.', '请用空格而不是制表符缩进。'),
  MISSING_CHAR: say('A colon, dash, comma, quote or bracket is missing.', '缺少冒号、短横线、逗号、引号或括号。'),
  BLOCK_AS_IMPLICIT_KEY: QUOTE,
  MULTILINE_IMPLICIT_KEY: say('Write it as "key: value".', '请写成“键: 值”的形式。'),
  UNEXPECTED_TOKEN: INDENT,
  BAD_DQ_ESCAPE: say('Write \\ twice, or use single quotes.', '请将 \\ 写两次，或改用单引号。'),
  BAD_SCALAR_START: say('Put the value in quotes.', '请给该值加上引号。'),
  MULTIPLE_DOCS: say('Keep one job in a file.', '一个文件只能包含一个作业。'),
}

/** The parser's own messages may quote the text. */
export function syntaxProblem(code: string, remedy = SYNTAX_REMEDIES[code]): Problem {
  return invalid(
    say(
      `This is not valid YAML or JSON (${code.toLowerCase().replaceAll('_', ' ')}).`,
      '此处不是有效的 YAML 或 JSON。',
    ),
    remedy,
  )
}

/** A key as it was written, so that 007 stays 007. */
export function keyText(key: unknown): string | undefined {
  return isScalar(key) ? (key.source ?? String(key.value)) : undefined
}

const VALUE_STARTS = new Set(['scalar', 'single-quoted-scalar', 'double-quoted-scalar', 'alias'])
const ITEM_STARTS = new Set(['seq-item-ind', 'explicit-key-ind', 'flow-seq-start', 'flow-map-start'])

export class YamlSource {
  readonly text: string
  readonly root: Document['contents']
  /** The first fault of syntax. Later ones mostly follow from it. */
  readonly fault?: TextFault
  hasComments = false
  private readonly lines = new LineCounter()

  /** Throws a `TextError` for a text beyond the limits. Any other is parsed as far as it can be. */
  constructor(text: string) {
    this.text = text
    this.lines.addNewLine(0)
    if (text.length > MAX_TEXT_LENGTH) throw this.error(TOO_LONG, 0)
    // The parser's own check of keys takes quadratic time.
    const [document, second] = new Composer({ uniqueKeys: false }).compose(this.tokens(), true, text.length)
    this.root = document!.contents
    const [first] = document!.errors
    if (first) this.fault = { ...this.span(...first.pos), problem: syntaxProblem(first.code) }
    else if (second) this.fault = { ...this.span(second.range[0]), problem: syntaxProblem('MULTIPLE_DOCS') }
  }

  error(problem: Problem, from: number, to?: number): TextError {
    return new TextError([{ ...this.span(from, to), problem }])
  }

  /** Where the path leads nowhere, the fault is put at the last part of it that exists. */
  faultAt({ path, problem, inKey }: PathProblem): TextFault {
    const { key, value, whole } = this.find(path)
    const marked = key && (inKey || !whole || !isScalar(value) || value.source === '') ? key : value
    const [from = 0, to = 0] = (isNode(marked) && marked.range) || []
    const lineEnd = this.text.indexOf('\n', from)
    return { ...this.span(from, isScalar(marked) || lineEnd < 0 ? to : Math.min(to, lineEnd)), problem }
  }

  /** For a part of the text at `path`, whatever quotes and indentation it is written with. */
  faultWithin({ path, problem }: PathProblem, offset: number, length: number): TextFault {
    const { value, whole } = this.find(path)
    if (!whole || !isScalar(value) || typeof value.value !== 'string') return this.faultAt({ path, problem })
    const [part] = value.value.slice(offset, offset + length).split('\n')
    const [start, end] = value.range!
    const earlier = part ? value.value.slice(0, offset).split(part).length : 0
    const pieces = part ? this.text.slice(start, end).split(part) : []
    if (!part || pieces.length <= earlier) return this.faultAt({ path, problem })
    const from = start + pieces.slice(0, earlier).join(part).length
    return { ...this.span(from, from + part.length), problem }
  }

  private find(path: Path): { key?: unknown; value: unknown; whole: boolean } {
    let found: { key?: unknown; value: unknown } = { value: this.root }
    for (const part of path) {
      const { value } = found
      const item = isSeq(value) && typeof part === 'number' ? value.items[part] : undefined
      const next = isMap(value) ? value.items.find(({ key }) => keyText(key) === part) : item && { value: item }
      if (!next) return { ...found, whole: false }
      found = next as typeof found
    }
    return { key: found.key, value: found.value, whole: true }
  }

  private span(from: number, to = from): Span {
    const { line, col } = this.lines.linePos(from)
    const end = from + this.text.slice(from, to).trimEnd().length
    return { from: Math.min(from, this.text.length), to: Math.min(end, this.text.length), line, column: col }
  }

  /** Stops at a limit before the rest is even read. */
  private *tokens(): Generator<CST.Token> {
    const parser = new Parser(this.lines.addNewLine)
    let values = 0
    let inScalar = false
    for (const lexeme of new Lexer().lex(this.text)) {
      const type: string = (!inScalar && CST.tokenType(lexeme)) || ''
      inScalar = type === 'scalar'
      if (type === 'comment') this.hasComments = true
      if ((VALUE_STARTS.has(type) || ITEM_STARTS.has(type)) && ++values > MAX_TEXT_VALUES)
        throw this.error(TOO_MANY, parser.offset)
      // Below the collections lies the document, and above them a scalar.
      if (parser.stack.length > MAX_NESTING + 2) throw this.error(TOO_DEEP, parser.offset)
      yield* parser.next(lexeme)
    }
    yield* parser.end()
  }
}
