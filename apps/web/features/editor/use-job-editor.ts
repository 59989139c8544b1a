import type { JobDocument } from '@penstock/core'
import { ApiError } from '@penstock/studio/client'
import type { Job } from '@penstock/studio/contract'
import { hashKey, useQueryClient } from '@tanstack/react-query'
import { useEffect, useMemo, useState } from 'react'
import { api } from '@/data/api.ts'

interface Edits {
  /** What the edits started from. Its revision goes with every write. */
  readonly base: Job
  readonly document: JobDocument
}

export interface JobEditor extends Edits {
  readonly dirty: boolean
  readonly edit: (document: JobDocument) => void
  /** Drops the edits, and goes on from `job`. */
  readonly load: (job: Job) => void
  /** Saves a draft. Another `baseRevision` puts it on top of someone else's. */
  readonly save: (baseRevision?: number) => Promise<Job>
  /** The job as saved, after saving it if need be. */
  readonly saved: () => Promise<Job>
}

/** The browser's Back button and an expired sign-in leave the editor unasked; its edits wait here for the return. */
const unsavedEdits = new Map<string, Edits>()

/** The job's current revision, when a write was refused because it has moved on. */
export function staleRevision(error: Error | null): number | undefined {
  return error instanceof ApiError ? error.revision : undefined
}

/** The same for equal documents, whatever the order of their keys. */
function useFingerprint(document: JobDocument): string {
  return useMemo(() => hashKey([document]), [document])
}

export function useJobEditor(job: Job): JobEditor {
  const queries = useQueryClient()
  const [edits, setEdits] = useState<Edits>(() => unsavedEdits.get(job.id) ?? { base: job, document: job.document })
  const { base, document } = edits
  const dirty = useFingerprint(document) !== useFingerprint(base.document)
  // With nothing to lose, follow what was saved elsewhere.
  if (!dirty && job.revision > base.revision) setEdits({ base: job, document: job.document })

  useEffect(() => {
    if (dirty) unsavedEdits.set(job.id, edits)
    else unsavedEdits.delete(job.id)
  }, [job.id, dirty, edits])

  async function save(baseRevision = base.revision): Promise<Job> {
    const saved = await api.saveDraft({ params: { id: job.id }, body: { baseRevision, document } })
    // Edits made while the request was out stay unsaved.
    setEdits((now) => ({ base: saved, document: now.document === document ? saved.document : now.document }))
    void queries.invalidateQueries({ queryKey: ['tree'] })
    return saved
  }

  return {
    base,
    document,
    dirty,
    edit: (next) => setEdits((now) => ({ base: now.base, document: next })),
    load: (loaded) => setEdits({ base: loaded, document: loaded.document }),
    save,
    saved: async () => (dirty ? save() : base),
  }
}
