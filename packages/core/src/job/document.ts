import * as z from 'zod'
import { isDatePattern } from '../values/date-pattern.ts'
import { generalSettings } from './general-settings.ts'

export const MAX_TABLES = 50_000
export const MAX_COLUMNS = 4_096
export const MAX_PARALLELISM = 64
export const MAX_PARAMETER_LENGTH = 4_096

const name = z.string().min(1).max(255)
const sql = z.string().trim().min(1).max(1_000_000)
const lookback = z.int().min(0).max(1_000_000_000)

export function isTimeZone(zone: string): boolean {
  if (zone === 'UTC') return true // Spares most runs the cost of loading zone data.
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: zone }))
  } catch {
    return false
  }
}

/** Where a node's tables live. What is left out comes from the connection. */
const place = {
  /** A connection's id; empty in a draft that has none yet. */
  connection: z.string().max(255).default(''),
  database: name.optional(),
  schema: name.optional(),
  folder: z.string().min(1).max(1_024).optional(),
}

/** A connector's own, for reading or writing tables. Its manifest says what they may be. */
const options = z.record(z.string().max(64), z.unknown()).optional()

const identity = {
  id: name,
  /** What the canvas shows in place of the id. */
  label: name.optional(),
}

const sourceTableSchema = z.strictObject({
  /** A table or view; with `query`, the name that its result goes by. */
  name,
  query: sql.optional(),
  /** Merges every table whose name matches (`*` is any text, `?` one character) into one target, called `name`. */
  pattern: name.optional(),
  /** A condition in the source's own SQL. */
  filter: sql.optional(),
  splitColumn: name.optional(),
  /** How many parts to read it in; by default this follows its size. */
  splits: z.int().min(1).max(1_024).optional(),
  /** Makes the table incremental. Its target field is the first one mapped from it. */
  cursor: name.optional(),
  /** In seconds, days or steps, as the cursor is a timestamp, a date or an integer. */
  lookback: lookback.optional(),
  options,
})

const shardSchema = z.strictObject({
  ...place,
  /** Starts its rows' value in the shard column; by default the database's name. Changing it makes a new shard. */
  name: name.optional(),
})

const sourceNodeSchema = z.strictObject({
  ...identity,
  kind: z.literal('source'),
  ...place,
  /** Take every table that exists when the job runs. `tables` then adds views and queries, or refines single tables. */
  allTables: z.boolean().default(false),
  tables: z.array(sourceTableSchema).max(MAX_TABLES).default([]),
  /** Splits each table that has this column by it. */
  splitColumn: name.optional(),
  /** The cursor of every table that names none of its own. */
  cursor: name.optional(),
  /** How far below the watermark a run starts, so that it finds rows that were committed late. */
  lookback: z
    .strictObject({ seconds: lookback.default(600), days: lookback.default(1), steps: lookback.default(1_000) })
    .prefault({}),
  /** Further places with the same tables. Each table's shards are merged into one target. */
  shards: z.array(shardSchema).max(256).default([]),
  /** As a shard's `name`, for the node's own place. */
  shardName: name.optional(),
  /** The target column that tells shards apart, as `shard.table`. */
  shardColumn: name.default('_shard'),
  /** Each run reads only the files that no earlier run has loaded. */
  onlyNewFiles: z.boolean().optional(),
  options,
})

const fieldSchema = z
  .strictObject({
    target: name,
    source: name.optional(),
    /** The same value for every row, as text; null for NULL. */
    constant: z.string().max(65_535).nullable().optional(),
    /** The constant changes from run to run, so it never tells one job's rows from another's. */
    varies: z.boolean().optional(),
    /** The column's type in a table that is created, in the target's own spelling. */
    type: z.string().trim().min(1).max(100).optional(),
    /** Drop digits, times of day and trailing spaces that the target has no room for, instead of rejecting the row. */
    round: z.boolean().optional(),
  })
  .refine((field) => (field.source === undefined) !== (field.constant === undefined), {
    error: 'give a field either "source" or "constant"',
  })

const partitionSchema = z
  .strictObject({
    /** The target's partition column. Alone, it names a field that is mapped like any other. */
    name,
    source: name.optional(),
    /** Takes part of `source`, a date or time, in the job's zone: `yyyy-MM-dd`, `yyyyMM`, `HH` and the like. */
    datePart: z.string().refine(isDatePattern, { error: 'use a pattern such as yyyy-MM-dd or yyyyMM' }).optional(),
    /** The same for every row, such as `${dt}` or `$[yyyyMMdd-1]`. */
    value: z.string().min(1).max(255).optional(),
    /** As a field's. It is so by itself where `value` uses a parameter. */
    varies: z.boolean().optional(),
  })
  .refine(
    ({ source, datePart, value }) =>
      (value ?? source) === undefined ? !datePart : value === undefined || !(source ?? datePart),
    {
      error: 'give a partition either "source", with or without "datePart", or "value"',
    },
  )

/** Outermost first. */
const partitions = z.array(partitionSchema).max(16).optional()

const sinkTableSchema = z.strictObject({
  source: name,
  /** Takes the place of what `naming` would give. */
  name: name.optional(),
  /** When left out, columns map by name. */
  fields: z.array(fieldSchema).max(MAX_COLUMNS).optional(),
  /** What identifies a row, for upsert and for a created table; by default the primary key. */
  keys: z.array(name).min(1).max(32).optional(),
  /** Takes the place of the node's. */
  partitions,
  options,
})

const namingSchema = z.strictObject({
  prefix: z.string().max(64).default(''),
  suffix: z.string().max(64).default(''),
  case: z.enum(['keep', 'lower', 'upper']).default('keep'),
})

/** `require-empty` appends, and fails if the table has rows. */
export const WRITE_MODES = ['append', 'overwrite', 'upsert', 'require-empty'] as const
/** `recreate` replaces the table with a new one; `never` fails if it is missing. */
export const CREATE_MODES = ['if-missing', 'recreate', 'never'] as const

const sinkNodeSchema = z.strictObject({
  ...identity,
  kind: z.literal('sink'),
  ...place,
  mode: z.enum(WRITE_MODES).default('append'),
  create: z.enum(CREATE_MODES).default('if-missing'),
  /** `apply` adds new columns, widens types and keeps dropped columns; `stop` waits for a user to accept that. */
  onSchemaChange: z.enum(['apply', 'stop']).default('apply'),
  /** One statement each. One that holds `@table` runs in each table's own transaction; the others run once. */
  sqlBefore: z.array(sql).max(100).default([]),
  sqlAfter: z.array(sql).max(100).default([]),
  /** Makes the job a SQL script, which runs here. It is then the only node, and no rows reach it. */
  script: z.string().max(1_000_000).optional(),
  /** As a field's, for every field that does not say. */
  round: z.boolean().optional(),
  /** For a cursor and a sink that takes messages: with `from-now`, the rows that the first run finds are not sent. */
  firstRun: z.enum(['everything', 'from-now']).optional(),
  naming: namingSchema.prefault({}),
  partitions,
  /** What overwrite replaces in a partitioned table; by default, only the partitions that are written. */
  overwrite: z.enum(['partitions', 'table']).optional(),
  options,
  /** Only the tables that need more than the defaults. */
  tables: z.array(sinkTableSchema).max(MAX_TABLES).default([]),
})

export const TRANSFORM_KINDS = [
  'select',
  'compute',
  'cast',
  'copy',
  'replace',
  'split',
  'regex-extract',
  'json-path',
  'mask',
  'filter',
  'validate',
  'explode',
  'deduplicate',
  'row-kind-filter',
  'join',
  'lookup',
  'union',
  'aggregate',
  'sql',
  'table-rename',
  'table-filter',
  'table-merge',
] as const

const transformNodeSchema = z.strictObject({
  ...identity,
  kind: z.literal('transform'),
  transform: z.enum(TRANSFORM_KINDS),
  /** Names or patterns of the tables that it applies to. The others pass through as they are. By default, all. */
  only: z.array(name).max(MAX_TABLES).optional(),
  /** The transform's spec says what they may be. */
  options,
})

const noteSchema = z.strictObject({
  id: name,
  text: z.string().max(10_000),
  x: z.number(),
  y: z.number(),
  width: z.number().positive().optional(),
  height: z.number().positive().optional(),
})

const edgeSchema = z.strictObject({
  from: name,
  fromPort: name.default('out'),
  to: name,
  toPort: name.default('in'),
})

const settingsSchema = z.strictObject({
  /** Tasks at once, over all tables. By default it follows the number of cores. */
  parallelism: z.int().min(1).max(MAX_PARALLELISM).optional(),
  /** Governs every conversion between an instant and a wall-clock time or date. */
  timeZone: z.string().refine(isTimeZone, { error: 'use a zone name such as UTC or Asia/Shanghai' }).default('UTC'),
  /** A table may reject `rows` rows or `ratio` of those read, whichever is more. Beyond that it fails, unchanged. */
  errorLimit: z
    .strictObject({ rows: z.int().min(0).max(1_000_000).default(0), ratio: z.number().min(0).max(1).optional() })
    .prefault({}),
  /** Compares source and target after every `every`th successful run. */
  verify: z.strictObject({ every: z.int().min(1).max(100_000), repair: z.boolean().default(false) }).optional(),
  ...generalSettings,
})

const parameterSchema = z.strictObject({
  name: z.string().regex(/^[A-Za-z_]\w{0,63}$/, { error: 'use letters, digits and _, and start with no digit' }),
  /** It may hold time expressions, built-in parameters and those listed before it. */
  value: z.string().max(MAX_PARAMETER_LENGTH),
})

export const TEMPLATES = [
  'database-sync',
  'incremental-sync',
  'hive-sync',
  'incremental-hive-sync',
  'to-iotdb',
  'from-iotdb',
  'to-tsfile',
  'wecom-alert',
  'sql-script',
] as const

export function isIncrementalTemplate(template: Template | undefined): boolean {
  return template === 'incremental-sync' || template === 'incremental-hive-sync' || template === 'wecom-alert'
}

/** The shape of a job. A draft may fit it and still be unfinished: `checkJob` says whether it can run. */
export const jobDocumentSchema = z.strictObject({
  version: z.literal(1).default(1),
  /** The wizard that edits it. */
  template: z.enum(TEMPLATES).optional(),
  nodes: z.array(z.discriminatedUnion('kind', [sourceNodeSchema, transformNodeSchema, sinkNodeSchema])).max(500),
  edges: z.array(edgeSchema).max(2_000).default([]),
  settings: settingsSchema.prefault({}),
  /** Any text in a node may use them as `${name}`. A run may give them other values. */
  parameters: z.array(parameterSchema).max(200).optional(),
  /** Positions by node id. They never change what a job does. */
  layout: z.record(z.string(), z.strictObject({ x: z.number(), y: z.number() })).optional(),
  /** Remarks on the canvas. Nor do they. */
  notes: z.array(noteSchema).max(200).optional(),
})

export type JobDocument = z.output<typeof jobDocumentSchema>
export type JobDocumentInput = z.input<typeof jobDocumentSchema>
export type JobSettings = JobDocument['settings']
export type SourceNode = z.output<typeof sourceNodeSchema>
export type SourceTable = z.output<typeof sourceTableSchema>
export type TransformNode = z.output<typeof transformNodeSchema>
export type TransformKind = (typeof TRANSFORM_KINDS)[number]
export type JobNode = JobDocument['nodes'][number]
export type Edge = z.output<typeof edgeSchema>
export type Note = z.output<typeof noteSchema>
export type SinkNode = z.output<typeof sinkNodeSchema>
export type SinkTable = z.output<typeof sinkTableSchema>
export type Field = z.output<typeof fieldSchema>
export type Partition = z.output<typeof partitionSchema>
export type Parameter = z.output<typeof parameterSchema>
export type Naming = z.output<typeof namingSchema>
export type WriteMode = SinkNode['mode']
export type CreateMode = SinkNode['create']
export type Shard = z.output<typeof shardSchema>
export type Template = (typeof TEMPLATES)[number]
export type SourceNodeInput = z.input<typeof sourceNodeSchema>
export type SinkNodeInput = z.input<typeof sinkNodeSchema>
