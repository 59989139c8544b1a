import { jobDocumentSchema } from '@penstock/core'
import * as z from 'zod'
import { displayName, id, localized, problem, type Operations } from './operation.ts'

const exported = z.object({
  text: z.string().describe('YAML that `penstock run` takes.'),
  variables: z
    .array(z.object({ name: z.string(), connection: z.string(), label: localized }))
    .describe('The environment variables that stand for secrets.'),
})
export type ExportedJob = z.output<typeof exported>

const plannedConnection = z.object({
  name: z.string().describe('As the file has it.'),
  connector: z.string().nullable().describe('Null where a variable gives the whole URL.'),
  options: z.record(z.string(), z.unknown()).describe('Those that the file gives, but for secrets.'),
  variables: z.array(z.string()).describe('They need values if the connection is to be created.'),
  multiline: z.array(z.string()).describe('Those of them that may hold several lines, as a key does.'),
  match: z
    .object({ id, by: z.enum(['name', 'address']) })
    .nullable()
    .describe('The saved connection that is used unless another is chosen.'),
  problem: problem.nullable().describe('Why it cannot be created from the file.'),
})
export type PlannedConnection = z.output<typeof plannedConnection>

const importPlan = z.object({
  variables: z.array(z.string()).describe('Those outside `connections`. Their values become part of the job.'),
  connections: z.array(plannedConnection),
  nodes: z.int(),
  faults: z.array(localized).describe('Why the file cannot be imported, each with its line.'),
})
export type ImportPlan = z.output<typeof importPlan>

const variables = z.record(z.string().max(255), z.string().max(100_000)).default({})
const file = z.strictObject({
  text: z.string().describe('A job file, in YAML or JSON.'),
  variables: variables.describe('For those outside `connections`. One that has no value stays as it is written.'),
})

const choice = z.union([
  z.strictObject({ id: id.nullable().describe('A saved connection, or null to choose one later.') }),
  z.strictObject({ create: z.literal(true), variables }),
])
export type ConnectionChoice = z.input<typeof choice>

export const jobFileOperations = {
  exportJob: {
    method: 'POST',
    path: '/exports',
    summary: 'Write a job document as a job file, with its connections and no secret',
    body: z.strictObject({ document: jobDocumentSchema }),
    response: exported,
  },
  planImport: {
    method: 'POST',
    path: '/import-plans',
    summary: 'Read a job file, and match its connections to saved ones; nothing is stored',
    body: file,
    response: importPlan,
  },
  importJob: {
    method: 'POST',
    path: '/imports',
    summary: 'Create a job from a job file, with any connections that it needs; all are made, or none',
    body: file.extend({
      name: displayName,
      parentId: id.nullable().default(null),
      connections: z
        .record(z.string(), choice)
        .default({})
        .describe('By their names in the file. One that is left out takes its match, or else is created.'),
    }),
    response: z.object({ id }),
  },
} as const satisfies Operations
