import { leavingServersAsFound, reasonOf, type ServerName } from '@penstock/servers'
import { scratchDatabase } from '@penstock/testing'
import { compareTools } from './compare.ts'
import { emptyEnd, isDialect, isFiles, isKeyspace, isSeries, SERVERS } from './ends.ts'
import { parseOptions, type BenchOptions } from './options.ts'
import { formatReport, serverVersion } from './report.ts'
import { runScenario } from './run-scenario.ts'
import { isScenario } from './scenarios.ts'
import { SHAPES } from './shapes.ts'
import { generateRows, sourceOf } from './source.ts'
import { TOOLS } from './tools/index.ts'
import { ROUTES, type Route, type Tables } from './work.ts'

function tablesOf({ tables: length }: Route, { shape }: BenchOptions): Tables {
  const name = shape.replace('-', '_')
  return { shape: SHAPES[shape], tables: length > 1 ? Array.from({ length }, (_, at) => `${name}_${at + 1}`) : [name] }
}

async function benchmark(options: BenchOptions, signal: AbortSignal): Promise<void> {
  if (isScenario(options.route)) return runScenario(options.route, options, signal)
  const route: Route = ROUTES[options.route as keyof typeof ROUTES]
  const { from, to } = route
  await using cleanup = new AsyncDisposableStack()
  const generated = cleanup.adopt(await scratchDatabase(SERVERS.mysql), ({ drop }) => drop())

  console.error('Generating the source rows')
  const tables = tablesOf(route, options)
  await generateRows(generated, tables, options.rows)
  const end = await sourceOf(from, generated, tables, cleanup)

  // Files and Hive tables have no key to give or to take.
  const shape = isDialect(from) && isDialect(to) ? tables.shape : { columns: tables.shape.columns }
  const results = await compareTools(route, options, { ...tables, shape, end, generated }, signal)
  const servers: string[] = []
  for (const kind of new Set([from, to])) {
    const empty = cleanup.adopt(await emptyEnd(kind), ({ drop }) => drop())
    if (isSeries(empty)) servers.push(`IoTDB ${(await empty.iotdb.tree.sql('show version'))[0]![0]}`)
    else if (isKeyspace(empty))
      servers.push(`Cassandra ${String(await empty.cql('SELECT release_version FROM system.local'))}`)
    else if (!isFiles(empty)) servers.push(await serverVersion(empty))
  }
  console.log(formatReport(options, servers, results, route.tables))
  if (results.some(({ tool, problem }) => problem && problem.kind !== 'not run' && !TOOLS[tool].peer)) {
    process.exitCode = 1
  }
}

function serversFor({ route }: BenchOptions): ServerName[] {
  const ends = route.split('-')
  const others = { hive: 'hive', iotdb: 'iotdb-fast', cassandra: 'cassandra-fast' } as const
  return [
    ...Object.values(SERVERS),
    ...Object.entries(others).flatMap(([end, name]) => (ends.includes(end) ? name : [])),
  ]
}

const options = parseOptions()
// An interrupted benchmark lives on to remove its databases and servers.
const interruption = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort())
try {
  await leavingServersAsFound(() => benchmark(options, interruption.signal), serversFor(options))
} catch (error) {
  console.error(interruption.signal.aborted ? 'Interrupted.' : reasonOf(error))
  process.exitCode = 1
}
