'use client'

import { Button, Flex } from '@mantine/core'
import { IconAlertTriangle, IconMapOff } from '@tabler/icons-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import { usePageTitle } from '@/ui/page.tsx'
import { shellMessages } from './messages.ts'

export function NotFoundPage(): ReactNode {
  const t = useMessages(shellMessages)
  usePageTitle(t.notFound)
  return (
    <Flex component="main" h="100dvh">
      <Empty icon={IconMapOff} title={t.notFound} description={t.notFoundHelp}>
        <Button component={Link} href="/">
          {t.toOverview}
        </Button>
      </Empty>
    </Flex>
  )
}

export function CrashPage({ retry }: { retry: () => void }): ReactNode {
  const t = useMessages(shellMessages)
  const common = useMessages(commonMessages)
  return (
    <Flex component="main" h="100dvh">
      <Empty icon={IconAlertTriangle} title={t.crashed} description={t.crashedHelp}>
        <Button onClick={retry}>{common.retry}</Button>
      </Empty>
    </Flex>
  )
}
