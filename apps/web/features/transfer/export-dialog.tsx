import { Button, Code, Group, Stack, Text } from '@mantine/core'
import type { JobDocument } from '@penstock/core'
import { IconDownload } from '@tabler/icons-react'
import { useQuery } from '@tanstack/react-query'
import { useId, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { jobProblems, useConnections } from '@/data/studio.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Dialog } from '@/ui/dialog.tsx'
import { download } from '@/ui/download.ts'
import { Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { transferMessages } from './messages.ts'

const MOST_CHARACTERS_SHOWN = 20_000

interface ExportDialogProps {
  readonly document: JobDocument
  readonly name: string
  readonly onClose: () => void
}

/** It needs no quotes in a shell. */
function fileNameOf(job: string): string {
  return `${
    job
      .match(/[\p{L}\p{N}_]+/gu)
      ?.join('-')
      .slice(0, 60) ?? 'job'
  }.yaml`
}

export function ExportDialog({ document, name, onClose }: ExportDialogProps): ReactNode {
  const t = useMessages(transferMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const connections = useConnections().data
  const exported = useQuery({
    queryKey: ['export', useId()],
    queryFn: () => api.exportJob({ body: { document } }),
    gcTime: 0,
  })
  const fileName = fileNameOf(name)
  return (
    <Dialog title={t.export} width={640} onClose={onClose}>
      <Loaded query={exported}>
        {({ text, variables }) => (
          <Stack gap="sm">
            <Text c="dimmed">{t.exportHelp}</Text>
            {jobProblems(document, connections).length > 0 && <Notice tone="warn">{t.unfinished}</Notice>}
            <Code block role="region" aria-label={t.file} tabIndex={0} mah={210}>
              {text.length > MOST_CHARACTERS_SHOWN ? `${text.slice(0, MOST_CHARACTERS_SHOWN)}…` : text}
            </Code>
            {variables.length > 0 && (
              <Stack gap={4}>
                <Text fw={500}>{t.setThese}</Text>
                <Stack role="list" aria-label={t.setThese} gap={4}>
                  {variables.map((variable) => (
                    <Group key={variable.name} role="listitem" gap={8} wrap="nowrap">
                      <Code flex="none">{variable.name}</Code>
                      <Clipped dimmed>{t.secretOf(variable.label[locale], variable.connection)}</Clipped>
                    </Group>
                  ))}
                </Stack>
              </Stack>
            )}
            <Stack gap={4}>
              <Text fw={500}>{t.runIt}</Text>
              <Code block>penstock run {fileName}</Code>
              <Text size="xs" c="dimmed">
                {t.ownProgress}
              </Text>
            </Stack>
            <Group gap={8} justify="flex-end">
              <Button variant="default" onClick={onClose}>
                {common.close}
              </Button>
              <Button leftSection={<IconDownload size={15} />} onClick={() => download(fileName, text)}>
                {t.download}
              </Button>
            </Group>
          </Stack>
        )}
      </Loaded>
    </Dialog>
  )
}
