import { Button, Code, CopyButton, Group, Stack, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { StorageFacts } from '@/features/catalog/table-facts.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { ProblemNotice } from '@/ui/notice.tsx'
import { routeMessages } from './messages.ts'
import { useMapping, type TableInRoute } from './use-mapping.ts'

export function DdlDialog({ onClose, ...subject }: TableInRoute & { onClose: () => void }): ReactNode {
  const t = useMessages(routeMessages)
  return (
    <Dialog title={t.ddlOf(subject.table.target)} width={760} onClose={onClose}>
      <Loaded query={useMapping(subject)}>
        {({ ddl, exists, problems, target }) => (
          <Stack gap="sm">
            {problems.map((problem) => (
              <ProblemNotice key={problem.message.en} problem={problem} />
            ))}
            {exists && <Text>{t.noDdl}</Text>}
            <StorageFacts table={target} />
            {ddl && (
              <>
                <Group justify="space-between">
                  <Text c="dimmed">{t.ddlHelp}</Text>
                  <CopyButton value={ddl}>
                    {({ copied, copy }) => (
                      <Button variant="default" onClick={copy}>
                        {copied ? t.copied : t.copy}
                      </Button>
                    )}
                  </CopyButton>
                </Group>
                <Code block mah="60vh" p="sm" tabIndex={0}>
                  {ddl}
                </Code>
              </>
            )}
          </Stack>
        )}
      </Loaded>
    </Dialog>
  )
}
