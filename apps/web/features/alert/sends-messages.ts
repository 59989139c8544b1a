import { manifestOf } from '@penstock/connectors/manifests'
import { endsOf, type JobDocument } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'

/** Such a job has no target to read back, so it cannot be verified. */
export function sendsOnlyMessages(document: JobDocument, connections: readonly SavedConnection[] = []): boolean {
  const sinks = endsOf(document).filter(({ kind }) => kind === 'sink')
  const takesMessages = (id: string): boolean =>
    connections.some((saved) => saved.id === id && manifestOf(saved.connector).sink?.messages !== undefined)
  return (
    document.template === 'wecom-alert' ||
    (sinks.length > 0 && sinks.every(({ connection }) => takesMessages(connection)))
  )
}
