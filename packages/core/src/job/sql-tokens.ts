// Where quotes, comments and words lie in SQL. Filling parameters and splitting scripts must agree on it.

export interface SqlRules {
  /** As in MySQL and Hive, where double quotes also make a string. */
  readonly backslashEscapes: boolean
  /** A pattern for what starts a comment that runs to the end of its line. By default, `--`. */
  readonly lineComment?: string
  /** As in Postgres, where a comment may hold another. */
  readonly nestedComments?: boolean
  /** Backticks quote a name. It goes without saying with `backslashEscapes`. */
  readonly backticks?: boolean
}

const MOST_COMMENT_DEPTH = 16

const BACKSLASH_QUOTES = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`
const STANDARD_QUOTES = String.raw`[Ee]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(?<![\p{L}\p{N}_$])(\$[\p{L}\p{N}_]*\$).*?\1`
/** NUL stands for a parameter's value. */
const WORD = String.raw`[\p{L}\p{N}_.\0]+`

function blockComment(depth: number): string {
  const inner = depth > 1 ? `|${blockComment(depth - 1)}` : ''
  return String.raw`/\*(?:[^*/]|\*(?!/)|/(?!\*)${inner})*\*/`
}

/** Matches one quoted text, comment or word. */
export function sqlTokens(rules: SqlRules, flag: 'g' | 'y'): RegExp {
  const { backslashEscapes, lineComment = '--', nestedComments, backticks = backslashEscapes } = rules
  const patterns = [
    backslashEscapes ? BACKSLASH_QUOTES : STANDARD_QUOTES,
    ...(backticks ? ['`[^`]*`'] : []),
    String.raw`(?:${lineComment})[^\n]*`,
    nestedComments ? blockComment(MOST_COMMENT_DEPTH) : String.raw`/\*.*?\*/`,
    WORD,
  ]
  return new RegExp(patterns.join('|'), `${flag}su`)
}

export function isSqlComment(token: string): boolean {
  return /^[-#/]/.test(token)
}
