import type { SyntaxNode } from './contract.ts'
import { functionName, nodesOf } from './syntax.ts'

/** A test holds this against DuckDB's own catalog, which is slow to read. */
const UNSTEADY = new Set(
  `ago current_connection_id current_database current_date current_localtime current_localtimestamp current_query_id
  current_schema current_schemas current_transaction_id currval gen_random_uuid get_current_time get_current_timestamp
  in_search_path nextval now random setval stats today transaction_timestamp txid_current uuid uuidv4 uuidv7
  vector_type`.split(/\s+/),
)
const CLOCK_WORDS = new Set(['current_date', 'current_time', 'current_timestamp', 'localtime', 'localtimestamp'])

export function varies(tree: SyntaxNode): boolean {
  return nodesOf(tree).some((node) => {
    const [word = '', ...rest] = (node.column_names ?? []) as string[]
    const name = functionName(node) ?? ''
    const isAgeToday = name === 'age' && (node.arguments as unknown[]).length === 1
    const isClockWord = rest.length === 0 && CLOCK_WORDS.has(word.toLowerCase())
    return UNSTEADY.has(name) || isAgeToday || isClockWord || Boolean(node.sample)
  })
}
