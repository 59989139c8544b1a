import { Button, Stack, Text } from '@mantine/core'
import { typeText, type SampleMailing } from '@penstock/core'
import { IconSend } from '@tabler/icons-react'
import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { alertMessages } from './messages.ts'

/** Sends the first message that the sample makes, and only when it is pressed. */
export function SendTest({ connection, sample }: { connection: string; sample: SampleMailing }): ReactNode {
  const t = useMessages(alertMessages)
  const send = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: ({ columns, rows, ...rest }: SampleMailing) =>
      api.sendTestMessage({
        params: { id: connection },
        body: {
          ...rest,
          columns: columns.map(({ name, type }) => ({ name, type: typeText(type) })),
          rows: rows.map((row) => [...row]),
        },
      }),
  })
  // An outcome says nothing of a message that has since been changed.
  const isCurrent = JSON.stringify(send.variables) === JSON.stringify(sample)
  return (
    <Stack gap={6}>
      <Button
        variant="default"
        leftSection={<IconSend size={15} />}
        loading={send.isPending}
        onClick={() => send.mutate(sample)}
      >
        {t.sendTest}
      </Button>
      <Text size="xs" c="dimmed" ta="center">
        {t.sendTestHelp}
      </Text>
      {isCurrent && send.isSuccess && <Notice tone="good">{t.sent}</Notice>}
      {isCurrent && <ErrorNotice error={send.error} />}
    </Stack>
  )
}
