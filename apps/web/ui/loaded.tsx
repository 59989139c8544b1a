import { Box, Button, Skeleton, Stack } from '@mantine/core'
import { toProblem } from '@penstock/core'
import { ApiError } from '@penstock/studio/client'
import { IconMapOff } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from './empty.tsx'
import { ProblemNotice } from './notice.tsx'

interface Loading<Data> {
  readonly data: Data | undefined
  readonly error: Error | null
  readonly refetch: () => unknown
}

export function LoadingRows(): ReactNode {
  const common = useMessages(commonMessages)
  return (
    <Stack role="progressbar" aria-label={common.loading} gap={14} p="md" flex={1} maw={640} opacity={0.6}>
      {['70%', '90%', '55%', '80%'].map((width) => (
        <Skeleton key={width} h={14} w={width} />
      ))}
    </Stack>
  )
}

export function ErrorNotice({ error, onRetry }: { error: Error | null; onRetry?: () => unknown }): ReactNode {
  const common = useMessages(commonMessages)
  if (!error) return null
  const retry = onRetry && (
    <Button variant="default" size="compact-sm" flex="none" onClick={() => void onRetry()}>
      {common.retry}
    </Button>
  )
  return <ProblemNotice problem={toProblem(error)} action={retry} />
}

/** Draws a query's data, and its loading and failed states until there is some. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Loading<Data>
  children: (data: Data) => ReactNode
}): ReactNode {
  const { locale } = useLocale()
  if (query.data !== undefined) return children(query.data)
  if (!query.error) return <LoadingRows />
  if (query.error instanceof ApiError && query.error.status === 404) {
    const { message, remedy } = query.error.problem
    return <Empty icon={IconMapOff} title={message[locale]} description={remedy?.[locale]} />
  }
  return (
    <Box p="md" flex={1}>
      <ErrorNotice error={query.error} onRetry={query.refetch} />
    </Box>
  )
}
