// Read-only questions: for the studio's forms, and for a dry run.
import {
  cursorChoices,
  MAX_PREVIEW_ROWS,
  PenstockError,
  say,
  scriptOf,
  toProblem,
  type Connection,
  type ConnectorContext,
  type Endpoint,
  type FileAccess,
  type InspectionKind,
  type Inspections,
  type JobDocument,
  type JobSettings,
  type Namespace,
  type Problem,
  type RunInputs,
  type SourceTable,
  type StateReader,
  type TableMapping,
  type TableSchema,
} from '@penstock/core'
import pLimit from 'p-limit'
import { Flows } from './graph/flows.ts'
import { nodeOf, shapesOf, unitInto } from './graph/inspect-graph.ts'
import { nodePreview, withinPreviewTime } from './graph/node-preview.ts'
import { cursorStatus } from './incremental/status.ts'
import { mapAsRemembered } from './mapping/remembered.ts'
import { sendSample } from './messages/sample.ts'
import { sentStatus } from './messages/window.ts'
import { Endpoints, type Connectors } from './plan/endpoints.ts'
import { fillDraft, fillJob, type FilledJob } from './plan/fill-job.ts'
import { withTags } from './plan/own-rows.ts'
import { sourceParts } from './plan/sources.ts'
import { planJob } from './plan/plan-job.ts'
import { schemaOf, type Unit } from './plan/units.ts'
import { previewOf } from './preview.ts'
import { CursorStates } from './state/cursor-states.ts'
import { statementsOf } from './run/run-script.ts'
import { TableMemories } from './state/table-memory.ts'

const TABLES_AT_ONCE = 4

export interface Inspector extends Pick<ConnectorContext, 'shared' | 'mostWait'> {
  readonly connectors: Connectors
  readonly signal: AbortSignal
  readonly fileAccess?: FileAccess
}

export interface Job {
  readonly document: JobDocument
  readonly connections: Readonly<Record<string, Connection>>
  readonly inputs?: RunInputs
}

interface Place {
  readonly connection: Connection
  readonly namespace?: Namespace
}

async function at<Result>(
  { connectors, ...context }: Inspector,
  place: Place,
  ask: (endpoint: Endpoint) => Promise<Result>,
): Promise<Result> {
  const endpoint = await connectors.openEndpoint(place.connection, place.namespace ?? {}, {
    ...context,
    notice: () => {},
  })
  return ask(endpoint).finally(() => endpoint.close())
}

async function withEndpoints<Result>(
  { connectors, ...context }: Inspector,
  { document, connections, inputs = { time: Date.now() } }: Job,
  fill: typeof fillJob,
  ask: (endpoints: Endpoints, job: FilledJob) => Promise<Result>,
): Promise<Result> {
  const endpoints = new Endpoints(connectors, connections, { ...context, notice: () => {} })
  try {
    return await ask(endpoints, fill(document, endpoints, inputs))
  } finally {
    await endpoints.close()
  }
}

async function describe(
  { catalog, address }: Endpoint,
  { name, query, options = {} }: SourceTable,
): Promise<TableSchema> {
  const [schema] = query
    ? [await catalog.describeQuery(name, query, options)]
    : await catalog.describeTables([name], { side: 'source', optionsOf: () => options })
  if (schema) return schema
  throw new PenstockError(
    'not-found',
    say(`There is no table "${name}" in ${address}.`, `${address} 中没有表“${name}”。`),
    say('Check the name and the user’s rights.', '请检查表名和用户权限。'),
  )
}

/** As a run would see it: with the columns that it would add, and any change that would stop it. */
async function mappingOf(
  unit: Unit,
  memories: TableMemories<StateReader>,
  { timeZone }: JobSettings,
): Promise<TableMapping> {
  const { mapping, evolution, changes, question } = await mapAsRemembered(unit, await memories.get(unit), timeZone)
  const added = evolution.alter
    .map(({ name }) => name)
    .filter((name) => !unit.existing?.columns.some((column) => column.name === name))
  return {
    ...mapping,
    added,
    notices: [...changes, ...mapping.notices],
    problems: [...(question ? [question] : []), ...mapping.problems],
  }
}

type Answers = {
  [Kind in InspectionKind]: (
    inspector: Inspector,
    request: Inspections[Kind]['request'],
    state: StateReader,
  ) => Promise<Inspections[Kind]['result']>
}

const answers: Answers = {
  test: (inspector, request) => at(inspector, request, ({ catalog }) => catalog.probe()),
  namespaces: (inspector, request) => at(inspector, request, ({ catalog }) => catalog.listNamespaces(request.level)),
  tables: (inspector, request) =>
    at(inspector, request, ({ catalog }) =>
      catalog.listTables({ side: request.side ?? 'source', optionsOf: () => request.options ?? {} }),
    ),
  describe: (inspector, request) => at(inspector, request, (endpoint) => describe(endpoint, request.table)),
  preview: (inspector, request) =>
    at(inspector, request, async (endpoint) => {
      const { query, filter } = request.table
      const schema = await describe(endpoint, request.table)
      if (schema.unreadable) throw PenstockError.from(schema.unreadable)
      const limit = Math.min(request.limit, MAX_PREVIEW_ROWS)
      const { source } = endpoint
      return source ? previewOf(source, { schema, query, filter }, limit) : { columns: schema.columns, rows: [] }
    }),
  mapping: (inspector, request, state) =>
    withEndpoints(inspector, request, fillDraft, async (endpoints, job) => {
      const { document, parameters } = job
      const unit = await unitInto(
        endpoints,
        job,
        nodeOf(document, request.node, 'sink'),
        parameters.fill(request.table),
      )
      return mappingOf(unit, new TableMemories(state), document.settings)
    }),
  shapes: (inspector, request) =>
    withEndpoints(inspector, request, fillDraft, (endpoints, job) => shapesOf(endpoints, job, request.node)),
  nodePreview: (inspector, request, state) =>
    withinPreviewTime(inspector.signal, (signal) =>
      withEndpoints({ ...inspector, signal }, request, fillDraft, (endpoints, job) => {
        const { nodes, settings } = job.document
        return nodePreview(new Flows(endpoints, job, { small: true }), nodes, {
          node: nodeOf(job.document, request.node),
          table: request.table,
          timeZone: settings.timeZone,
          signal,
          mappingOf: async (sink, table) =>
            mappingOf(await unitInto(endpoints, job, sink, table), new TableMemories(state), settings),
        })
      }),
    ),
  cursorChoices: (inspector, request) =>
    withEndpoints(inspector, request, fillJob, async (endpoints, { document }) => {
      const parts = await sourceParts(endpoints, { ...nodeOf(document, request.node, 'source'), shards: [] })
      return [...Map.groupBy(parts, ({ name }) => name)].flatMap(([name, [part]]) => {
        const schema = part && schemaOf(part)
        return schema ? [cursorChoices(name, schema)] : []
      })
    }),
  cursors: (inspector, request, state) =>
    withEndpoints(inspector, request, fillJob, async (endpoints, job) => {
      const { document, work } = job
      const cursors = new CursorStates(state)
      const planned = (await planJob(endpoints, job)).filter(({ cursor }) => cursor)
      const units = await withTags(planned, new TableMemories(state))
      return pLimit(TABLES_AT_ONCE).map(units, (unit) =>
        unit.into.sink.messenger
          ? sentStatus(unit, state, request.jobKey, work)
          : cursorStatus(unit, cursors, document.settings),
      )
    }),
  sendSample: (inspector, request) => at(inspector, request, (endpoint) => sendSample(endpoint, request.sample)),
}

export function inspect<Kind extends InspectionKind>(
  inspector: Inspector,
  state: StateReader,
  kind: Kind,
  request: Inspections[Kind]['request'],
): Promise<Inspections[Kind]['result']> {
  return answers[kind](inspector, request, state)
}

export interface PlannedTable {
  /** Set where it is no table, but a statement of a script. */
  readonly sql?: string
  readonly name: string
  readonly target: string
  readonly mapping?: TableMapping
  readonly problems: readonly Problem[]
}

/** What a run would do with each table. It writes nothing. */
export function dryRun(inspector: Inspector, state: StateReader, job: Job): Promise<PlannedTable[]> {
  return withEndpoints(inspector, job, fillJob, async (endpoints, filled) => {
    const script = scriptOf(filled.document)
    if (script) {
      const { catalog, address } = await endpoints.sink(script)
      await catalog.probe()
      return statementsOf(filled, endpoints).map(({ line, sql }) => ({
        name: `line ${line}`,
        target: address,
        sql,
        problems: [],
      }))
    }
    const memories = new TableMemories(state)
    const tables: PlannedTable[] = []
    for (const unit of await planJob(endpoints, filled)) {
      const names = { name: unit.shard?.value ?? unit.name, target: unit.targetName }
      try {
        const mapping = await mappingOf(unit, memories, filled.document.settings)
        tables.push({ ...names, mapping, problems: mapping.problems })
      } catch (error) {
        tables.push({ ...names, problems: [toProblem(error)] })
      }
    }
    return tables
  })
}
