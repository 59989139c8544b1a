import { manifestOf } from '@penstock/connectors/manifests'
import {
  checkJob,
  connectionsOf,
  jobDocumentSchema,
  parseOrThrow,
  PenstockError,
  problemText,
  say,
  type JobDocument,
  type Locale,
} from '@penstock/core'
import { storableText } from '../database/text.ts'

const MAX_FAULTS_SHOWN = 5

/** Parsing fills in the defaults of settings that are newer than the stored document. */
export function readDocument(stored: string): JobDocument {
  return parseOrThrow(jobDocumentSchema, JSON.parse(stored))
}

export function connectionIdsOf(document: JobDocument): string[] {
  return connectionsOf(document).map(storableText)
}

export function requireFinished(
  document: JobDocument,
  connections: readonly { id: string; connector: string }[],
): void {
  const manifests = new Map(connections.map(({ id, connector }) => [id, manifestOf(connector)]))
  const faults = checkJob(document, (id) => manifests.get(id)).slice(0, MAX_FAULTS_SHOWN)
  if (faults.length === 0) return
  const steps = (locale: Locale): string[] => faults.map((fault) => problemText(fault, locale))
  throw new PenstockError(
    'invalid',
    say('The job is not finished.', '作业尚未配置完成。'),
    say(steps('en').join(' '), steps('zh').join('')),
  )
}
