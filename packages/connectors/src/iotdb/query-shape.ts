// As much of a user's query as says whether conditions can be added to it. What is not understood is left as it is.

const TOKEN = /'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|--[^\n]*|\/\*(?!\*\.)[^]*?\*\/|[\p{L}\p{N}_]+|\S/gu

const words = (list: string): ReadonlySet<string> => new Set(list.split(' '))

const CLAUSES = words(
  'select into from where group having window fill order limit offset slimit soffset fetch align union intersect except',
)
const ROW_WISE_CLAUSES = words('select from where order align')
const READING = words('select with table values show count desc describe (')
/** Words before a bracket that take nothing from other rows. */
const ROW_WISE_CALLS = words(
  'select where and or not in between case when then else like cast try_cast coalesce if nullif greatest least now ' +
    'date_bin extract abs sign ceil floor round exp ln log10 sqrt sin cos tan asin acos atan sinh cosh tanh degrees ' +
    'radians length upper lower trim ltrim rtrim concat replace substring strpos starts_with ends_with regexp_like format',
)

interface Token {
  /** In lower case; empty for a node that follows a dot, which is never a keyword. */
  readonly word: string
  readonly start: number
  readonly end: number
  readonly depth: number
}

export interface SelectItem {
  readonly expression: string
  readonly alias?: string
}

export interface QueryShape {
  /** Without a closing semicolon or remarks. */
  readonly text: string
  /** It changes nothing on the server. */
  readonly onlyReads: boolean
  /** Each row comes from one stored row alone, so a condition on time or device picks whole rows of the result. */
  readonly isRowWise: boolean
  /** Empty unless it is a plain SELECT. */
  readonly items: readonly SelectItem[]
  readonly from: readonly string[]
  readonly where?: string
  /** From its keyword on. */
  readonly order?: string
  readonly align?: string
}

function tokensOf(sql: string): Token[] {
  const tokens: Token[] = []
  let depth = 0
  for (const { 0: text, index: start } of sql.matchAll(TOKEN)) {
    if (/^(?:--|\/\*)/.test(text)) continue
    if (text === ')') depth--
    const word = tokens.at(-1)?.word === '.' ? '' : text.toLowerCase()
    tokens.push({ word, start, end: start + text.length, depth })
    if (text === '(') depth++
  }
  while (tokens.at(-1)?.word === ';') tokens.pop()
  return tokens
}

/** Each word, sign and quoted name, in lower case and without its quotes. */
export function namesIn(sql: string): Set<string> {
  const plain = (text: string): string =>
    /^["`]/.test(text) ? text.slice(1, -1).replaceAll(text[0]!.repeat(2), text[0]!) : text
  return new Set(tokensOf(sql).map(({ start, end }) => plain(sql.slice(start, end)).toLowerCase()))
}

/** Cut before each token outside brackets that passes the test. */
function cut(tokens: readonly Token[], test: (word: string) => boolean): Token[][] {
  const parts: Token[][] = []
  for (const token of tokens) {
    if (parts.length === 0 || (token.depth === 0 && test(token.word))) parts.push([])
    parts.at(-1)!.push(token)
  }
  return parts
}

export function shapeOf(sql: string, model: 'tree' | 'table'): QueryShape {
  const tokens = tokensOf(sql)
  const textOf = (part: readonly Token[]): string => sql.slice(part[0]?.start ?? 0, part.at(-1)?.end ?? 0)
  const clauses = cut(tokens, (word) => CLAUSES.has(word))
  const keywords = clauses.map(([first]) => first!.word)
  const clause = (keyword: string): Token[] | undefined => clauses[keywords.indexOf(keyword)]
  const listIn = (keyword: string): Token[][] =>
    cut(clause(keyword) ?? [], (word) => word === ',').map((part) => part.slice(1))
  const itemOf = (part: Token[]): SelectItem =>
    part.at(-2)?.word === 'as'
      ? { expression: textOf(part.slice(0, -2)), alias: textOf(part.slice(-1)) }
      : { expression: textOf(part) }

  const isPlain = keywords[0] === 'select' && !/^(?:last|distinct|top)$/.test(tokens[1]?.word ?? '')
  const from = listIn('from')
  const looksAround = ({ word }: Token, i: number): boolean =>
    i > 0 &&
    (/^(?:select|join|over|;)$/.test(word) ||
      (word === '(' && /^(?:[\p{L}_"`]|$)/u.test(tokens[i - 1]!.word) && !ROW_WISE_CALLS.has(tokens[i - 1]!.word)))
  const hasPlainSource =
    (model === 'tree' ? from.length > 0 : from.length === 1) && !clause('from')!.some(({ word }) => word === '(')
  const [where, order, align] = [clause('where')?.slice(1), clause('order'), clause('align')]
  return {
    text: textOf(tokens),
    onlyReads: READING.has(tokens[0]?.word ?? '') && !keywords.includes('into'),
    isRowWise:
      isPlain &&
      hasPlainSource &&
      new Set(keywords).size === keywords.length &&
      keywords.every((keyword) => ROW_WISE_CLAUSES.has(keyword)) &&
      !tokens.some(looksAround),
    items: isPlain ? listIn('select').map(itemOf) : [],
    from: from.map(textOf),
    where: where && textOf(where),
    order: order && textOf(order),
    align: align && textOf(align),
  }
}
