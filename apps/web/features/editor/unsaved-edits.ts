// A reload, the Back button and an expired sign-in all leave the editor unasked; its edits wait here for the return.
// They belong to the tab, so two tabs on one job never take each other's.
import type { JobDocument } from '@penstock/core'
import type { Job } from '@penstock/studio/contract'

/** With the revision that they started from, so that saving them over a newer one is refused. */
export interface UnsavedEdits extends Pick<Job, 'revision' | 'origin'> {
  readonly document: JobDocument
}

/** For a document that is too large for the browser's storage. */
const inMemory = new Map<string, UnsavedEdits>()

const keyOf = (jobId: string): string => `penstock-unsaved-${jobId}`

export function unsavedEditsOf(jobId: string): UnsavedEdits | undefined {
  const stored = sessionStorage.getItem(keyOf(jobId))
  return stored === null ? inMemory.get(jobId) : (JSON.parse(stored) as UnsavedEdits)
}

export function keepUnsavedEdits(jobId: string, edits: UnsavedEdits | undefined): void {
  inMemory.delete(jobId)
  sessionStorage.removeItem(keyOf(jobId))
  if (!edits) return
  try {
    sessionStorage.setItem(keyOf(jobId), JSON.stringify(edits))
  } catch {
    inMemory.set(jobId, edits)
  }
}
