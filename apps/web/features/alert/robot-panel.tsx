import { Box } from '@mantine/core'
import { IconMessage } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import { alertMessages } from './messages.ts'
import { SendTest } from './send-test.tsx'

/** Takes the place of the table browser for a connection that only takes messages. */
export function RobotPanel({ connection }: { connection: string }): ReactNode {
  const t = useMessages(alertMessages)
  const columns = [{ name: 'text', type: { kind: 'text' } }] as const
  const sample = { table: 'test', columns, rows: [[t.hello]], options: { template: '{{text}}' }, timeZone: 'UTC' }
  return (
    <Empty icon={IconMessage} title={t.takesMessages} description={t.takesMessagesHelp}>
      <Box w={320} ta="left">
        <SendTest connection={connection} sample={sample} />
      </Box>
    </Empty>
  )
}
