import { Anchor, List, Text } from '@mantine/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { connectionMessages } from './messages.ts'

export function DeleteConnectionDialog({
  connection,
  onClose,
}: {
  connection: SavedConnection
  onClose: () => void
}): ReactNode {
  const t = useMessages(connectionMessages)
  const common = useMessages(commonMessages)
  const queries = useQueryClient()
  const remove = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () => api.deleteConnection({ params: { id: connection.id } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ['connections'] }).then(onClose),
  })
  const unused = connection.usedBy.length === 0
  return (
    <FormDialog
      title={t.deleteNamed(connection.name)}
      submitLabel={common.delete}
      danger
      canSubmit={unused}
      request={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <Text>{unused ? t.deleteHelp : t.inUse}</Text>
      {!unused && (
        <List size="sm">
          {connection.usedBy.map(({ id, name }) => (
            <List.Item key={id}>
              <Anchor component={Link} href={`/jobs/${id}`} size="sm">
                {name}
              </Anchor>
            </List.Item>
          ))}
        </List>
      )}
    </FormDialog>
  )
}
