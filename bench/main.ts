import { leavingServersAsFound, reasonOf } from '@penstock/servers'
import { scratchDatabase, type ScratchDatabase } from '@penstock/testing'
import { assertContents, checksums } from './checksum.ts'
import { compareTools } from './compare.ts'
import { parseOptions, type BenchOptions } from './options.ts'
import { formatReport, serverVersion } from './report.ts'
import { runScenario } from './run-scenario.ts'
import { isScenario } from './scenarios.ts'
import { SHAPES, type Dialect } from './shapes.ts'
import { generateRows, mirrorRows } from './source.ts'
import { TOOLS } from './tools/index.ts'
import { ROUTES, SERVERS, type Route, type Tables } from './work.ts'

function tablesOf({ tables: length }: Route, { shape }: BenchOptions): Tables {
  const name = shape.replace('-', '_')
  return { shape: SHAPES[shape], tables: length > 1 ? Array.from({ length }, (_, at) => `${name}_${at + 1}`) : [name] }
}

async function benchmark(options: BenchOptions, signal: AbortSignal): Promise<void> {
  if (isScenario(options.route)) return runScenario(options.route, options, signal)
  const route: Route = ROUTES[options.route as keyof typeof ROUTES]
  const { from, to } = route
  await using cleanup = new AsyncDisposableStack()
  const databases = new Map<Dialect, ScratchDatabase>()
  for (const dialect of new Set(['mysql', from, to] as const)) {
    const database = await scratchDatabase(SERVERS[dialect])
    cleanup.defer(database.drop)
    databases.set(dialect, database)
  }

  console.error('Generating the source rows')
  const tables = tablesOf(route, options)
  const generated = databases.get('mysql')!
  const database = databases.get(from)!
  await generateRows(generated, tables, options.rows)
  const expected = await checksums(generated, tables)
  if (database !== generated) {
    await mirrorRows(generated, database, tables)
    await assertContents(database, tables, expected)
  }

  const results = await compareTools(route, options, { ...tables, database, checksums: expected }, signal)
  const servers = await Promise.all([...new Set([from, to])].map((dialect) => serverVersion(databases.get(dialect)!)))
  console.log(formatReport(options, servers, results, route.tables))
  if (results.some(({ tool, problem }) => problem && problem.kind !== 'not run' && !TOOLS[tool].peer)) {
    process.exitCode = 1
  }
}

const options = parseOptions()
// An interrupted benchmark lives on to remove its databases and servers.
const interruption = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort())
try {
  await leavingServersAsFound(() => benchmark(options, interruption.signal))
} catch (error) {
  console.error(interruption.signal.aborted ? 'Interrupted.' : reasonOf(error))
  process.exitCode = 1
}
