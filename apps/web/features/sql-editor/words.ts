// What the editor knows of DuckDB's SQL.
const words = (text: string): string[] => text.trim().split(/\s+/)

/** A column with one of these names must be quoted. */
export const RESERVED = words(`
  all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check collate
  collation column concurrently constraint create cross default deferrable desc describe distinct do else end except
  false fetch for foreign freeze from full glob group having ilike in initially inner intersect into is isnull join
  lambda lateral leading left like limit natural not notnull null offset on only or order outer overlaps pivot
  pivot_longer pivot_wider placing positional primary qualify references returning right select semi show similar some
  summarize symmetric table tablesample then to trailing true union unique unpack unpivot using variadic verbose when
  where window with`)

export const EXPRESSION_KEYWORDS = words(`
  AND OR NOT IS NULL IN BETWEEN LIKE ILIKE CASE WHEN THEN ELSE END AS TRUE FALSE INTERVAL current_date`)

export const QUERY_KEYWORDS = [
  ...words('SELECT DISTINCT FROM WHERE HAVING QUALIFY LIMIT JOIN ON USING WITH OVER DESC EXCLUDE UNION'),
  'GROUP BY',
  'ORDER BY',
  'PARTITION BY',
  'LEFT JOIN',
  'UNION ALL',
]

export const TYPES = words(`
  BOOLEAN SMALLINT INTEGER BIGINT HUGEINT DECIMAL DOUBLE VARCHAR BLOB DATE TIME TIMESTAMP TIMESTAMPTZ UUID JSON`)

/** Each with its arguments. */
export const FUNCTIONS: Readonly<Record<string, string>> = {
  cast: 'value AS type',
  try_cast: 'value AS type',
  coalesce: 'value, fallback',
  nullif: 'value, other',
  if: 'condition, then, else',
  greatest: 'a, b',
  least: 'a, b',
  abs: 'number',
  round: 'number, digits',
  floor: 'number',
  ceil: 'number',
  lower: 'text',
  upper: 'text',
  trim: 'text',
  length: 'text',
  concat: 'a, b',
  concat_ws: 'separator, a, b',
  substring: 'text, start, length',
  left: 'text, count',
  right: 'text, count',
  lpad: 'text, length, filler',
  replace: 'text, from, to',
  contains: 'text, part',
  starts_with: 'text, prefix',
  ends_with: 'text, suffix',
  split_part: 'text, separator, index',
  string_split: 'text, separator',
  regexp_matches: 'text, pattern',
  regexp_full_match: 'text, pattern',
  regexp_extract: 'text, pattern, group',
  regexp_replace: 'text, pattern, to',
  md5: 'text',
  sha256: 'text',
  now: '',
  year: 'date',
  month: 'date',
  day: 'date',
  hour: 'timestamp',
  date_trunc: 'part, date',
  date_diff: 'part, start, end',
  strftime: 'date, format',
  strptime: 'text, format',
  to_timestamp: 'seconds',
  epoch_ms: 'timestamp',
  json_extract_string: 'json, path',
  json_valid: 'text',
  list_contains: 'list, value',
  uuid: '',
}

/** Those that read many rows, and so belong in a query. */
export const QUERY_FUNCTIONS: Readonly<Record<string, string>> = {
  count: '*',
  sum: 'number',
  avg: 'number',
  min: 'value',
  max: 'value',
  median: 'number',
  arg_max: 'value, by',
  string_agg: 'text, separator',
  row_number: '',
  rank: '',
  lag: 'value',
  lead: 'value',
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

/** A name as SQL must spell it. */
export function sqlName(name: string): string {
  return /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !RESERVED.includes(name.toLowerCase()) ? name : quoted(name)
}
