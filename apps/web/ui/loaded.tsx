import { Box, Button, Skeleton, Stack } from '@mantine/core'
import { toProblem } from '@penstock/core'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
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
  if (query.data !== undefined) return children(query.data)
  if (!query.error) return <LoadingRows />
  return (
    <Box p="md" flex={1}>
      <ErrorNotice error={query.error} onRetry={query.refetch} />
    </Box>
  )
}
