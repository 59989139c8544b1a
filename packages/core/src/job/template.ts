import { parseOrThrow } from '../validation.ts'
import {
  jobDocumentSchema,
  type JobDocument,
  type JobDocumentInput,
  type SinkNodeInput,
  type SourceNodeInput,
  type Template,
} from './document.ts'

export interface DatabaseSync {
  readonly template?: Template
  readonly source?: Omit<SourceNodeInput, 'id' | 'kind'>
  readonly sink?: Omit<SinkNodeInput, 'id' | 'kind'>
  readonly settings?: JobDocumentInput['settings']
  readonly parameters?: JobDocumentInput['parameters']
}

/** The document behind the wizards and `penstock sync`: one source joined to one sink. */
export function databaseSyncJob({
  template = 'database-sync',
  source,
  sink,
  settings,
  parameters,
}: DatabaseSync = {}): JobDocument {
  return parseOrThrow(jobDocumentSchema, {
    template,
    nodes: [
      { id: 'source', kind: 'source', ...source },
      { id: 'target', kind: 'sink', ...sink },
    ],
    edges: [{ from: 'source', to: 'target' }],
    settings,
    ...(parameters && { parameters }),
  })
}

/** A new SQL script job, with no connection or statement yet. */
export function sqlScriptJob(settings?: JobDocumentInput['settings']): JobDocument {
  const nodes = [{ id: 'script', kind: 'sink', script: '' }]
  return parseOrThrow(jobDocumentSchema, { template: 'sql-script', nodes, settings })
}
