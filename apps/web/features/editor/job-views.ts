import { routesOf, scriptOf, type JobDocument } from '@penstock/core'

export const JOB_VIEWS = ['wizard', 'canvas', 'script', 'yaml'] as const
export type JobView = (typeof JOB_VIEWS)[number]

/** The wizard edits one source joined to one target, and would hide anything else. */
export function fitsWizard(document: JobDocument): boolean {
  return document.nodes.length === 2 && document.edges.length === 1 && routesOf(document).length === 1
}

/** The views that can show it. */
export function viewsOf(document: JobDocument): readonly JobView[] {
  if (scriptOf(document)) return ['script', 'yaml']
  return fitsWizard(document) ? ['wizard', 'canvas', 'yaml'] : ['canvas', 'yaml']
}

/** It was drawn on the canvas, or could be made in no wizard. */
export function isCanvasJob(document: JobDocument): boolean {
  if (scriptOf(document)) return false
  return !fitsWizard(document) || (document.template === undefined && document.layout !== undefined)
}

/** A job that outgrows its wizard leaves its template, whose rules, such as a cursor for every source, were for one route. */
export function leavingTemplate(before: JobDocument, after: JobDocument): JobDocument {
  return after.template && after.nodes.length > before.nodes.length && after.nodes.length > 2
    ? { ...after, template: undefined }
    : after
}
