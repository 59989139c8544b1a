import type { JobDocument } from '@penstock/core'
import { ApiError } from '@penstock/studio/client'
import type { Job } from '@penstock/studio/contract'
import { hashKey, useQueryClient } from '@tanstack/react-query'
import { useEffect, useMemo, useState } from 'react'
import { api } from '@/data/api.ts'
import { historyOf, recorded, redone, undone, type EditHistory } from './edit-history.ts'
import { keepUnsavedEdits, unsavedEditsOf } from './unsaved-edits.ts'

interface Edits {
  readonly base: Job
  readonly history: EditHistory
}

/** Each is absent when there is no such step. */
export interface Undoing {
  readonly undo?: () => void
  readonly redo?: () => void
}

export interface JobEditor extends Undoing {
  /** What the edits started from. Its revision goes with every write. */
  readonly base: Job
  readonly document: JobDocument
  readonly dirty: boolean
  readonly edit: (document: JobDocument) => void
  /** Drops the edits, and goes on from `job`. */
  readonly load: (job: Job) => void
  /** Saves a draft. Another `baseRevision` puts it on top of someone else's. */
  readonly save: (baseRevision?: number) => Promise<Job>
  /** The job as saved, after saving it if need be. */
  readonly saved: () => Promise<Job>
}

/** The job's current revision, when a write was refused because it has moved on. */
export function staleRevision(error: Error | null): number | undefined {
  return error instanceof ApiError ? error.revision : undefined
}

/** The same for equal documents, whatever the order of their keys. */
function useFingerprint(document: JobDocument): string {
  return useMemo(() => hashKey([document]), [document])
}

function firstEdits(job: Job): Edits {
  const { document, ...startedFrom } = unsavedEditsOf(job.id) ?? job
  return { base: { ...job, ...startedFrom }, history: historyOf(document) }
}

function editsOf(job: Job): Edits {
  return { base: job, history: historyOf(job.document) }
}

export function useJobEditor(job: Job): JobEditor {
  const queries = useQueryClient()
  const [{ base, history }, setEdits] = useState(() => firstEdits(job))
  const { document } = history
  const dirty = useFingerprint(document) !== useFingerprint(base.document)
  // With nothing to lose, follow what was saved elsewhere.
  if (!dirty && job.revision > base.revision) setEdits(editsOf(job))

  useEffect(() => {
    keepUnsavedEdits(base.id, dirty ? { revision: base.revision, origin: base.origin, document } : undefined)
  }, [base, dirty, document])

  const change = (step: (history: EditHistory) => EditHistory): void =>
    setEdits((now) => ({ base: now.base, history: step(now.history) }))

  async function save(baseRevision = base.revision): Promise<Job> {
    const saved = await api.saveDraft({ params: { id: job.id }, body: { baseRevision, document } })
    // Edits made while the request was out stay unsaved.
    setEdits(({ history: now }) => ({
      base: saved,
      history: { ...now, document: now.document === document ? saved.document : now.document, typing: undefined },
    }))
    void queries.invalidateQueries({ queryKey: ['tree'] })
    return saved
  }

  return {
    base,
    document,
    dirty,
    edit: (next) => {
      const time = performance.now()
      change((now) => recorded(now, next, time))
    },
    undo: history.past.length > 0 ? () => change(undone) : undefined,
    redo: history.future.length > 0 ? () => change(redone) : undefined,
    load: (loaded) => setEdits(editsOf(loaded)),
    save,
    saved: async () => (dirty ? save() : base),
  }
}
