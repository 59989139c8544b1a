import { hasCode, PenstockError, say } from '@penstock/core'
import type { Description, Found } from './describe.ts'
import { shapeOf, type QueryShape, type SelectItem } from './query-shape.ts'
import { isImpliedTime, type ResultColumn } from './result.ts'
import type { IotdbServer } from './server.ts'
import { tablesIn } from './stored.ts'
import { plainNode } from './text.ts'
import { missingSeries } from './tree-scan.ts'

const NAME = String.raw`(?:"(?:[^"]|"")+"|[\p{L}_][\p{L}\p{N}_]*)`
const QUALIFIED_NAME = new RegExp(String.raw`^(?:(${NAME})\s*\.\s*)?(${NAME})`, 'u')
const ONE_NODE = /^`(?:[^`]|``)+`$/

type Roles = Pick<Description, 'found' | 'isKeyed' | 'mayLackTime'>

const plainName = (name: string): string =>
  name
    .replace(/^"(.*)"$/s, '$1')
    .replaceAll('""', '"')
    .toLowerCase()

/** The server leaves out a series that is not there, and every later column would move up. */
async function refuseMissing(server: IotdbServer, shape: QueryShape, results: readonly ResultColumn[]): Promise<void> {
  const { items, from, align = '' } = shape
  const hasValues = (columns: readonly ResultColumn[]): boolean => columns.some((column) => !isImpliedTime(column))
  const isShown = ({ expression, alias }: SelectItem): boolean =>
    results.some(({ name }) => plainNode(name) === plainNode(alias ?? expression) || name.endsWith(`.${expression}`))
  // Alone, an item that needs the rest of its query fails, which says nothing of its series.
  const isMissing = ({ expression }: SelectItem): Promise<boolean> =>
    server.columnsOf(`select ${expression} from ${from.join(', ')} where time = 0 ${align}`).then(
      (columns) => !hasValues(columns),
      (error: unknown) => (hasCode(error, 'query', 'server') ? false : Promise.reject(error as Error)),
    )
  for (const item of items.length > 1 ? items : []) {
    if (!isShown(item) && (await isMissing(item))) throw missingSeries(`${item.expression} (${from.join(', ')})`)
  }
  if (!hasValues(results)) throw missingSeries(`${items[0]?.expression ?? ''} (${from.join(', ')})`.trim())
}

function treeRoles({ isRowWise, align }: QueryShape, results: readonly ResultColumn[]): Roles {
  const devicePlace = /device$/i.test(align ?? '') ? Number(isImpliedTime(results[0]!)) : -1
  const found = results.map((result, i): Found => {
    const { name, dataType } = result
    const role = isImpliedTime(result) ? 'time' : i === devicePlace ? 'device' : undefined
    return { name: ONE_NODE.test(name) ? plainNode(name) : name, dataType, role }
  })
  return { found, isKeyed: isRowWise }
}

/** A result's column is the time or a tag if it is that column of the query's table, under any name. */
async function tableRoles(server: IotdbServer, shape: QueryShape, results: readonly ResultColumn[]): Promise<Roles> {
  const [, database = server.options.database, table] = QUALIFIED_NAME.exec(shape.from[0] ?? '') ?? []
  const [known] = database && table ? (await tablesIn(server, plainName(database), [plainName(table)])).values() : []
  const stored = known?.columns ?? []
  const origins = results.map(({ name }) => {
    const item = shape.items.find(({ alias }) => alias !== undefined && plainName(alias) === name.toLowerCase())
    const match = item && QUALIFIED_NAME.exec(item.expression)
    const own = item ? (match?.[0] === item.expression ? plainName(match[2]!) : undefined) : name.toLowerCase()
    return stored.find((column) => column.name === own)
  })
  const ownTime = origins.findIndex((origin) => origin?.category === 'TIME')
  const time = ownTime >= 0 || shape.isRowWise ? ownTime : results.findIndex(({ dataType }) => dataType === 'TIMESTAMP')
  const found = results.map(({ name, dataType }, i): Found => {
    const isTag = origins[i]?.category === 'TAG' && origins.indexOf(origins[i]) === i
    return { name, dataType, role: i === time ? 'time' : isTag ? 'tag' : undefined }
  })
  const hasEveryTag = stored.every((column) => column.category !== 'TAG' || origins.includes(column))
  return { found, isKeyed: shape.isRowWise && hasEveryTag, mayLackTime: !shape.isRowWise }
}

export async function queryDescription(server: IotdbServer, name: string, query: string): Promise<Description> {
  const { sqlDialect } = server.options
  const shape = shapeOf(query, sqlDialect)
  if (!shape.onlyReads) {
    throw new PenstockError(
      'query',
      say(`The query of "${name}" does not just read rows.`, `“${name}”的查询不是只读查询。`),
      say('Give one SELECT, with no INTO.', '请提供一条不含 INTO 的 SELECT 语句。'),
    )
  }
  const results = await server.columnsOf(shape.text)
  if (sqlDialect === 'tree') await refuseMissing(server, shape, results)
  const roles = sqlDialect === 'tree' ? treeRoles(shape, results) : await tableRoles(server, shape, results)
  return {
    name,
    kind: 'query',
    ...roles,
    isListed: !shape.items.some(({ expression }) => /(?:^|[.(])\w*\*|\*$/.test(expression)),
    details: () => ({ model: 'query', results: results.map((each) => each.name) }),
  }
}
