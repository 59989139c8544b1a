import { IconRefresh } from '@tabler/icons-react'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'

/** Reads tables and columns from the databases again. */
export function RefreshButton(): ReactNode {
  const common = useMessages(commonMessages)
  const queries = useQueryClient()
  const refresh = useMutation({ mutationFn: () => queries.invalidateQueries({ queryKey: ['catalog'] }) })
  return (
    <IconButton
      icon={IconRefresh}
      label={common.refresh}
      loading={refresh.isPending}
      onClick={() => refresh.mutate()}
    />
  )
}
