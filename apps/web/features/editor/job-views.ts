import { routesOf, type JobDocument } from '@penstock/core'

export const JOB_VIEWS = ['wizard', 'canvas', 'yaml'] as const
export type JobView = (typeof JOB_VIEWS)[number]

/** The wizard edits one source joined to one target, and would hide anything else. */
export function fitsWizard(document: JobDocument): boolean {
  return document.nodes.length === 2 && document.edges.length === 1 && routesOf(document).length === 1
}

/** It was drawn on the canvas, or could be made in no wizard. */
export function isCanvasJob(document: JobDocument): boolean {
  return !fitsWizard(document) || (document.template === undefined && document.layout !== undefined)
}

/** A job that outgrows its wizard leaves its template, whose rules, such as a cursor for every source, were for one route. */
export function leavingTemplate(before: JobDocument, after: JobDocument): JobDocument {
  return after.template && after.nodes.length > before.nodes.length && after.nodes.length > 2
    ? { ...after, template: undefined }
    : after
}
