'use client'

import type { Job } from '@penstock/studio/contract'
import { useQuery } from '@tanstack/react-query'
import { useParams } from 'next/navigation'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { Loaded } from '@/ui/loaded.tsx'
import { JobWorkspace } from './job-workspace.tsx'
import { LeaveGuard } from './leave-guard.tsx'
import { StaleDialog } from './stale-dialog.tsx'
import { useJobEditor } from './use-job-editor.ts'
import { StaleWriteContext } from './use-job-write.ts'

function Editor({ job }: { job: Job }): ReactNode {
  const editor = useJobEditor(job)
  const [newerRevision, setNewerRevision] = useState<number>()
  return (
    <StaleWriteContext value={setNewerRevision}>
      <JobWorkspace job={job} editor={editor} />
      <LeaveGuard editor={editor} />
      {newerRevision !== undefined && (
        <StaleDialog editor={editor} revision={newerRevision} onClose={() => setNewerRevision(undefined)} />
      )}
    </StaleWriteContext>
  )
}

export function EditorPage(): ReactNode {
  const { id } = useParams<{ id: string }>()
  // Never from a cache: edits must start from the current revision.
  const job = useQuery({ queryKey: ['job', id], queryFn: () => api.getJob({ params: { id } }), gcTime: 0 })
  return <Loaded query={job}>{(loaded) => <Editor key={id} job={loaded} />}</Loaded>
}
