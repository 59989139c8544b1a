// Puts parameters' values into SQL so that they can never become SQL themselves.
import { PenstockError } from '../errors.ts'
import { say } from '../localized.ts'
import { isSqlComment, sqlTokens, type SqlRules } from './sql-tokens.ts'

/** Text as it was written, or the value of a placeholder. */
export interface Piece {
  readonly text: string
  readonly isValue?: boolean
}

/** Stands for a value while the statement is scanned. No statement can hold it. */
const HOLE = '\0'
const WORD = /^[\p{L}\p{N}_]*$/u

function escaped(value: string, quote: string, backslashes: boolean): string {
  return backslashes ? value.replace(/[\\'"]/g, '\\$&') : value.replaceAll(quote, quote + quote)
}

/** Such a backslash would take the one that escapes the value's first character. */
function refuseBackslashBefore(token: string): void {
  if (!token.replaceAll('\\\\', '').includes(`\\${HOLE}`)) return
  throw new PenstockError(
    'invalid',
    say('In this SQL, a backslash stands just before a parameter.', 'SQL 中有反斜杠紧挨在参数之前。'),
    say('Write it twice, or remove it.', '请将反斜杠写两次，或将其删除。'),
  )
}

function place(value: string, token: string, { backslashEscapes }: SqlRules): string {
  if ((backslashEscapes ? /^['"]/ : /^[Ee]'/).test(token)) refuseBackslashBefore(token)
  if (/^[Ee]'/.test(token)) return escaped(value, "'", true)
  const quote = token[0]!
  if (quote === "'" || quote === '"' || quote === '`') return escaped(value, quote, backslashEscapes && quote !== '`')
  if (isSqlComment(token)) return ''
  if (token === HOLE) {
    // 007 is a code: as a number, MySQL would also match it with '7' and '07'.
    if (/^(?!0\d)\d+(?:\.\d+)?$/.test(value)) return value
    // In brackets, since a minus before it would otherwise start a comment.
    return /^-\d+(?:\.\d+)?$/.test(value) ? `(${value})` : `'${escaped(value, "'", backslashEscapes)}'`
  }
  if (WORD.test(value)) return value
  throw new PenstockError(
    'invalid',
    say(
      'A parameter that is part of a name in SQL may hold only letters, digits and _.',
      'SQL 中作为名称一部分的参数只能包含字母、数字和下划线。',
    ),
    say('Change its value, or put it between quotes.', '请修改参数值，或将其放在引号内。'),
  )
}

/** Between quotes a value is escaped. Alone it becomes a number or a string. Joined to a name, it must be a word. */
export function fillSql(pieces: readonly Piece[], rules: SqlRules): string {
  const values = pieces.filter(({ isValue }) => isValue).values()
  return pieces
    .map(({ text, isValue }) => (isValue ? HOLE : text.replaceAll(HOLE, '')))
    .join('')
    .replace(sqlTokens(rules, 'g'), (token) =>
      token.replaceAll(HOLE, () => place(values.next().value!.text, token, rules)),
    )
}
