import { routesOf, type JobDocument } from '@penstock/core'

/** Made from the incremental template, or given a cursor some other way. */
export function isIncremental(document: JobDocument): boolean {
  return (
    document.template === 'incremental-sync' ||
    routesOf(document).some(({ source }) => source.cursor !== undefined || source.tables.some(({ cursor }) => cursor))
  )
}
