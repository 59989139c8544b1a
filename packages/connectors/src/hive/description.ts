// What DESCRIBE FORMATTED says of a table or a partition. Unlike the JSON form, it needs no right to change settings.
import type { TextRow } from '../sql/dialect.ts'
import type { HiveServer } from './server.ts'
import type { Settings } from './session.ts'

export interface HiveColumn {
  readonly name: string
  readonly nativeType: string
  readonly comment?: string
}

export interface Description {
  readonly columns: readonly HiveColumn[]
  readonly keys: readonly HiveColumn[]
  /** By their labels, such as `Location` and `SerDe Library`. */
  readonly facts: ReadonlyMap<string, string>
  /** The table's or partition's own. */
  readonly parameters: ReadonlyMap<string, string>
  readonly serdeParameters: ReadonlyMap<string, string>
  /** The names of NOT NULL constraints, by column. */
  readonly notNull: ReadonlyMap<string, string>
}

/** Shorter values are padded to this with spaces. */
const CELL_WIDTH = 20
const CONTROLS: Readonly<Record<string, string>> = { b: '\b', t: '\t', n: '\n', f: '\f', r: '\r' }
/** Hive would otherwise load every partition, to add up their statistics. */
const WITHOUT_TOTALS = { 'hive.describe.partitionedtable.ignore.stats': 'true' }

function unescapeJava(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (_, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (CONTROLS[letter] ?? letter),
  )
}

function unpadded(cell: string | null | undefined): string {
  return cell?.length === CELL_WIDTH ? cell.replace(/ +$/, '') : (cell ?? '')
}

function addColumn(columns: HiveColumn[], [name, nativeType, given]: TextRow): void {
  const comment = given && given !== 'from deserializer' ? unescapeJava(given) : undefined
  if (name && nativeType) columns.push({ name: unescapeJava(name), nativeType, ...(comment && { comment }) })
}

export function parseDescription(rows: readonly TextRow[]): Description {
  const [columns, keys]: [HiveColumn[], HiveColumn[]] = [[], []]
  const map = (): Map<string, string> => new Map()
  const [facts, parameters, serdeParameters, notNull] = [map(), map(), map(), map()]
  let section = 'Columns'
  for (const row of rows) {
    const [first, second, third] = [row[0] ?? '', row[1] ?? null, row[2]]
    const label = first.replace(/: *$/, '')
    if (first.startsWith('# ') && second === null) section = first.slice(2).trim()
    else if (second?.trim() === 'data_type') continue
    else if (section === 'Columns') addColumn(columns, row)
    else if (section === 'Partition Information') addColumn(keys, row)
    else if (section === 'Not Null Constraints' && label === 'Column Name')
      notNull.set(unpadded(second), facts.get('Constraint Name')!)
    else if (second === null) continue
    else if (first !== '') facts.set(label, unpadded(second))
    else if (section.startsWith('Detailed')) parameters.set(unpadded(second), unescapeJava(unpadded(third)))
    else if (section === 'Storage Information') serdeParameters.set(unpadded(second), unescapeJava(unpadded(third)))
  }
  return { columns, keys, facts, parameters, serdeParameters, notNull }
}

/** Padding hides whether a separator or the text for NULL is a space or empty, which the unformatted form shows. */
async function withSpaces(
  server: HiveServer,
  what: string,
  settings: Settings,
  description: Description,
): Promise<Description> {
  const isBlank = ([key, value]: [string, string]): boolean => value === '' && /^[\w.]+\.(?:delim|format)$/.test(key)
  if (![...description.parameters, ...description.serdeParameters].some(isBlank)) return description
  const whole = (await server.query(`DESCRIBE EXTENDED ${what}`, settings)).flat().join('\t')
  const restored = (values: ReadonlyMap<string, string>): Map<string, string> => {
    const spaces = (key: string): string => new RegExp(`[{ ]${key}=( *)[,}]`).exec(whole)?.[1] ?? ''
    return new Map([...values].map(([key, value]) => [key, isBlank([key, value]) ? spaces(key) : value]))
  }
  const { parameters, serdeParameters } = description
  return { ...description, parameters: restored(parameters), serdeParameters: restored(serdeParameters) }
}

/** `what` is a quoted table, perhaps with a PARTITION clause. */
export async function describe(
  server: HiveServer,
  what: string,
  settings: Settings = WITHOUT_TOTALS,
): Promise<Description> {
  return withSpaces(
    server,
    what,
    settings,
    parseDescription(await server.query(`DESCRIBE FORMATTED ${what}`, settings)),
  )
}

/** Whether Hive may answer `count(*)` or `max()` from its statistics, without looking at the files. */
export function trustsStatistics({ parameters }: Description): boolean {
  return /true/i.test(parameters.get('COLUMN_STATS_ACCURATE') ?? '')
}
