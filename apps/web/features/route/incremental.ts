import { isIncrementalTemplate, routesOf, type JobDocument } from '@penstock/core'

/** Made from an incremental template, or given a cursor some other way. */
export function isIncremental(document: JobDocument): boolean {
  return (
    isIncrementalTemplate(document.template) ||
    routesOf(document).some(({ source }) => source.cursor !== undefined || source.tables.some(({ cursor }) => cursor))
  )
}
