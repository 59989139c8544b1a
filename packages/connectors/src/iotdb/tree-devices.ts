// Which devices each statement names. A server plans every series of a statement in memory, and refuses too many.
import type { Range } from '@penstock/core'
import type { ResultColumn } from './result.ts'
import type { Extent } from './scan.ts'
import type { IotdbServer } from './server.ts'
import { ascending } from './spans.ts'
import { devicesUnder } from './stored.ts'
import { hasWildcard, isPath, pathNodes, pathSql, patternTest } from './text.ts'

const MOST_SERIES_PER_STATEMENT = 10_000
/** A size is only a guide, so beyond this it is judged from some of the devices. */
const MOST_SERIES_MEASURED = 1_000
/** No device has such a node, and a statement that names one fails. */
const NO_NODE = /^(?:time|timestamp|)$|\p{Cc}/iu

/** Lists for a FROM, where each device gives `width` series. */
export function inLists(paths: readonly string[], width: number): string[] {
  const most = Math.ceil(MOST_SERIES_PER_STATEMENT / width)
  return Array.from({ length: Math.ceil(paths.length / most) }, (_, i) =>
    paths.slice(i * most, (i + 1) * most).join(', '),
  )
}

/** Those of a range's devices that the patterns match. With `parent`, its values are nodes below that. */
export function pathsIn({ oneOf }: Range, patterns: readonly string[], parent?: string): string[] {
  const tests = patterns.map(patternTest)
  const above = parent === undefined ? undefined : pathNodes(parent)
  const paths = oneOf!
    .flatMap((value) => (above ? [[...above, value]] : isPath(value) ? [pathNodes(value)] : []))
    .filter((nodes) => !nodes.some((node) => NO_NODE.test(node)) && tests.some((test) => test(nodes)))
  return [...new Set(paths.map(pathSql))]
}

/** Each device that the patterns match, if they have more than `most` series between them. */
export async function manyDevices(
  server: IotdbServer,
  patterns: readonly string[],
  width: number,
  most = MOST_SERIES_PER_STATEMENT,
): Promise<string[] | undefined> {
  if (!patterns.some(hasWildcard)) return undefined
  const found = new Set<string>()
  for (const pattern of patterns) for (const path of await devicesUnder(server, pattern)) found.add(path)
  return found.size * width > most ? Array.from(found, (path) => pathSql(pathNodes(path))) : undefined
}

export interface Measuring {
  readonly expressions: readonly string[]
  readonly from: readonly string[]
  /** What follows the FROM list. */
  readonly end: string
  /** How many series the expressions give each device. Left out where devices cannot be asked about apart. */
  readonly width?: number
}

/** The server answers these from its files' statistics, for each series. */
export async function treeExtents(
  server: IotdbServer,
  { expressions, from, end, width }: Measuring,
  asked: 'latest' | 'size',
): Promise<Extent[]> {
  const calls = asked === 'latest' ? ['max_time'] : ['max_time', 'min_time', 'count']
  const list = calls.flatMap((call) => expressions.map((expression) => `${call}(${expression})`)).join(', ')
  const paths = width
    ? await manyDevices(server, from, width, asked === 'size' ? MOST_SERIES_MEASURED : undefined)
    : undefined
  const stride = paths && asked === 'size' ? Math.ceil((paths.length * width!) / MOST_SERIES_MEASURED) : 1
  const lists = paths
    ? inLists(
        paths.filter((_, i) => i % stride === 0),
        width!,
      )
    : [from.join(', ')]
  const extents: Extent[] = []
  for (const source of lists) {
    let columns: readonly ResultColumn[] = []
    for (const row of await server.rows(`select ${list} from ${source}${end}`, { choose: (all) => (columns = all) })) {
      const sorted = (call: string): bigint[] =>
        row
          .flatMap((value, i) => (value && columns[i]!.name.startsWith(`${call}(`) ? [BigInt(value)] : []))
          .sort(ascending)
      extents.push({
        device: columns[0]!.name === 'Device' ? [row[0]!] : [],
        rows: Number(sorted('count').at(-1) ?? 0) * stride,
        least: sorted('min_time')[0],
        greatest: sorted('max_time').at(-1),
      })
    }
  }
  return extents
}
