import {
  isTimeZone,
  jobDocumentSchema,
  MAX_COLUMNS,
  MAX_PREVIEW_ROWS,
  parseTypeText,
  type CursorChoices,
  type CursorStatus,
  type GraphShapes,
  type LogicalType,
  type NodePreview,
  type Preview,
  type Probe,
  type TableMapping,
  type TableSchema,
  type TableSummary,
} from '@penstock/core'
import * as z from 'zod'
import { byId, coreType, displayName, done, id, time, type Operations } from './operation.ts'

const connector = z.string().max(64).describe("A connector's id, such as `mysql` or `postgres`.")
const options = z
  .record(z.string(), z.unknown())
  .describe("The connector's options. A secret that is left out keeps its stored value; null clears it.")

const connection = z.object({
  id,
  name: z.string(),
  connector,
  options: z.record(z.string(), z.unknown()).describe('Every option but the secrets.'),
  secretsSet: z.array(z.string()).describe('The names of the secret options that have a value.'),
  usedBy: z.array(z.object({ id, name: z.string() })).describe('Jobs whose draft or latest version names it.'),
  createdAt: time,
  updatedAt: time,
})
export type SavedConnection = z.output<typeof connection>

const name = z.string().min(1).max(255)
const folder = z.string().min(1).max(1_024).optional()
const namespace = z.strictObject({ database: name.optional(), schema: name.optional(), folder })
const sql = z.string().trim().min(1).max(1_000_000)
const readOptions = z.record(z.string().max(64), z.unknown()).describe('How the table is read, such as its `encoding`.')
const tableAt = namespace.extend({
  table: z.object({ name, query: sql.optional(), filter: sql.optional(), options: readOptions.optional() }),
})
const sampleType = z
  .string()
  .max(4_096)
  .describe('Such as `text`, `int64` or `timestamp`. Any other is taken as text.')
  .transform((text): LogicalType => parseTypeText(text) ?? { kind: 'text' })
const sampleMailing = z.strictObject({
  table: name,
  columns: z
    .array(z.strictObject({ name, type: sampleType }))
    .min(1)
    .max(MAX_COLUMNS),
  rows: z
    .array(z.array(z.string().max(65_535).nullable()).max(MAX_COLUMNS))
    .min(1)
    .max(MAX_PREVIEW_ROWS),
  options: z.record(z.string().max(64), z.unknown()).default({}).describe('As in a sink node.'),
  timeZone: z.string().refine(isTimeZone, { error: 'use a zone name such as UTC or Asia/Shanghai' }).default('UTC'),
})
const node = name.describe('The id of a node of the document.')
const probe = coreType<Probe>('`server`, `user`, `encrypted`, `verified` and `milliseconds`.')

export const connectionOperations = {
  listConnections: { method: 'GET', path: '/connections', summary: 'List connections', response: z.array(connection) },
  createConnection: {
    method: 'POST',
    path: '/connections',
    summary: 'Create a connection',
    body: z.strictObject({ name: displayName, connector, options }),
    response: connection,
  },
  getConnection: {
    method: 'GET',
    path: '/connections/{id}',
    summary: 'Read a connection',
    params: byId,
    response: connection,
  },
  updateConnection: {
    method: 'PUT',
    path: '/connections/{id}',
    summary: 'Replace the name and options; a change of address calls for the secrets again',
    params: byId,
    body: z.strictObject({ name: displayName, options }),
    response: connection,
  },
  deleteConnection: {
    method: 'DELETE',
    path: '/connections/{id}',
    summary: 'Delete a connection that no job uses',
    params: byId,
    response: done,
  },
  testConnection: {
    method: 'POST',
    path: '/connections/{id}/test',
    summary: 'Test a saved connection',
    params: byId,
    response: probe,
  },
  testConnectionOptions: {
    method: 'POST',
    path: '/connection-tests',
    summary: 'Test options without saving them',
    body: z.strictObject({
      id: id.optional().describe('The connection being edited, which supplies the secrets that are left out.'),
      connector,
      options,
    }),
    response: probe,
  },
  listNamespaces: {
    method: 'GET',
    path: '/connections/{id}/namespaces',
    summary: "List databases, a database's schemas, or a folder's folders",
    params: byId,
    query: z.strictObject({ level: z.enum(['database', 'schema', 'folder']), database: name.optional(), folder }),
    response: z.array(z.string()),
  },
  listTables: {
    method: 'GET',
    path: '/connections/{id}/tables',
    summary: 'List tables and views',
    params: byId,
    query: namespace.extend({
      side: z
        .enum(['source', 'sink'])
        .default('source')
        .describe('A file is a table to read, and a folder also one to write.'),
      format: name.optional().describe('Only the files of this format.'),
      sheet: name.optional().describe('Makes each workbook one table, of this sheet.'),
    }),
    response: z.array(coreType<TableSummary>('`name`, `kind`, and where known `comment` and `estimatedRows`.')),
  },
  describeTable: {
    method: 'POST',
    path: '/connections/{id}/describe',
    summary: 'Describe a table, view or query',
    params: byId,
    body: tableAt,
    response: coreType<TableSchema>('`columns`, `primaryKey`, `uniqueKeys` and `foreignKeys`.'),
  },
  previewTable: {
    method: 'POST',
    path: '/connections/{id}/preview',
    summary: 'Read the first rows of a table, view or query',
    params: byId,
    body: tableAt.extend({ limit: z.int().min(1).max(MAX_PREVIEW_ROWS).default(50) }),
    response: coreType<Preview>('`columns`, `rows` as lists of text or null, and for time series, `series`.'),
  },
  sendTestMessage: {
    method: 'POST',
    path: '/connections/{id}/test-message',
    summary: 'Really send the first message that some sample rows make',
    params: byId,
    body: sampleMailing,
    response: z.object({ rows: z.int().describe('How many of the rows the message held.') }),
  },
  mapTable: {
    method: 'POST',
    path: '/mappings',
    summary: 'Show how one table of a job document would reach a target, by default the first',
    body: z.strictObject({ document: jobDocumentSchema, table: name, node: node.optional() }),
    response: coreType<TableMapping>('`source`, `target`, `exists`, `ddl`, `fields`, `keys`, `notices`, `problems`.'),
  },
  listCursorChoices: {
    method: 'POST',
    path: '/cursor-choices',
    summary: 'List the columns that could be each table’s cursor, in one source or the first',
    body: z.strictObject({ document: jobDocumentSchema, node: node.optional() }),
    response: z.array(coreType<CursorChoices>('`table`, `columns` and `suggested`.')),
  },
  describeGraph: {
    method: 'POST',
    path: '/shapes',
    summary: 'Show what reaches and leaves each node of a draft, and what is wrong there',
    body: z.strictObject({ document: jobDocumentSchema, node: node.optional() }),
    response: coreType<GraphShapes>('`nodes` by id, with `ports` and `problems`; `inputs` and `outputs` of `node`.'),
  },
  previewNode: {
    method: 'POST',
    path: '/node-previews',
    summary: 'Pass a sample of rows up to one node of a draft, without writing or sending them',
    body: z.strictObject({ document: jobDocumentSchema, node, table: name.optional() }),
    response: coreType<NodePreview>('`tables`, `table`, `inputs`, `outputs`, `partial`, `rejected` and `problem`.'),
  },
  listCursors: {
    method: 'POST',
    path: '/cursors',
    summary: 'Show each incremental table’s watermark, and what its next run will read',
    body: z.strictObject({
      document: jobDocumentSchema,
      jobId: id.optional().describe('Needed for a target that takes messages, whose watermarks are the job’s own.'),
    }),
    response: z.array(
      coreType<CursorStatus>('`table`, `shard`, `watermark`, `readsFrom`, `unindexed`, `rejectedWaiting`.'),
    ),
  },
} as const satisfies Operations
