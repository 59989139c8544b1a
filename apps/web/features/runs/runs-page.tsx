'use client'

import { SegmentedControl } from '@mantine/core'
import { RUN_STATUSES } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Page } from '@/ui/page.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { runMessages, statusMessages } from './messages.ts'
import { filterIn, RunFilters } from './run-filters.tsx'
import { RunHistory } from './runs-table.tsx'

export function RunsPage(): ReactNode {
  const t = useMessages(runMessages)
  const statuses = useMessages(statusMessages)
  const common = useMessages(commonMessages)
  const [inUrl, setInUrl] = useUrlState()
  const status = RUN_STATUSES.find((known) => known === inUrl('status'))
  const narrowed = filterIn(inUrl)
  const filter = (
    <SegmentedControl
      size="xs"
      aria-label={common.status}
      data={[{ value: 'all', label: t.all }, ...RUN_STATUSES.map((value) => ({ value, label: statuses[value] }))]}
      value={status ?? 'all'}
      onChange={(next) => setInUrl({ status: next === 'all' ? undefined : next })}
    />
  )
  return (
    <Page title={common.runs} actions={filter}>
      <RunFilters filter={narrowed} />
      <RunHistory filter={{ ...narrowed, status }} />
    </Page>
  )
}
