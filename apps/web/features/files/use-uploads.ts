import { PenstockError } from '@penstock/core'
import type { FileListing } from '@penstock/studio/contract'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import { useState } from 'react'
import { api } from '@/data/api.ts'
import { toastDone } from '@/data/query-client.tsx'
import { formatBytes } from '@/i18n/format.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { fileMessages } from './messages.ts'

interface Upload {
  readonly file: File
  readonly ifExists: 'refuse' | 'replace'
}

interface Uploads {
  readonly add: (files: readonly File[]) => void
  /** The name of the file on its way. */
  readonly sending: string | undefined
  /** A file whose name is taken, until the user decides. */
  readonly clash: File | undefined
  readonly decide: (replace: boolean) => void
}

/** Sends files into a folder one at a time, and holds back those that would replace another. */
export function useUploads(id: string, folder: string | undefined, listing: FileListing): Uploads {
  const t = useMessages(fileMessages)
  const queries = useQueryClient()
  const [clashes, setClashes] = useState<readonly File[]>([])
  const [sending, setSending] = useState<string>()
  const upload = useMutation({
    scope: { id: 'uploads' },
    mutationFn: async ({ file, ifExists }: Upload) => {
      if (file.size > listing.maxUploadBytes)
        throw new PenstockError('invalid', fileMessages.tooLarge(file.name, formatBytes(listing.maxUploadBytes)))
      setSending(file.name)
      await api.uploadFile({ params: { id }, query: { folder, name: file.name, ifExists }, file })
      toastDone(t.uploaded(file.name))
    },
    onSettled: () => {
      setSending(undefined)
      void queries.invalidateQueries({ queryKey: ['catalog'] })
    },
  })
  const isTaken = (file: File): boolean => listing.files.some(({ name }) => name === file.name)
  return {
    add(files) {
      setClashes([...clashes, ...files.filter(isTaken)])
      for (const file of files) if (!isTaken(file)) upload.mutate({ file, ifExists: 'refuse' })
    },
    sending,
    clash: clashes[0],
    decide(replace) {
      const [file, ...rest] = clashes
      if (file && replace) upload.mutate({ file, ifExists: 'replace' })
      setClashes(rest)
    },
  }
}
