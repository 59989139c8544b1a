import { isIncrementalTemplate, type JobDocument } from '@penstock/core'

/** Made from an incremental template, or given a cursor some other way. */
export function isIncremental(document: JobDocument): boolean {
  return (
    isIncrementalTemplate(document.template) ||
    document.nodes.some(
      (node) => node.kind === 'source' && (node.cursor !== undefined || node.tables.some(({ cursor }) => cursor)),
    )
  )
}
