'use client'

import { Tabs } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { Deliveries } from './deliveries.tsx'
import { alertsMessages } from './messages.ts'
import { RulesAndChannels } from './rules-and-channels.tsx'

function SetUp(): ReactNode {
  const query = useQuery({
    queryKey: ['alerts', 'set-up'],
    queryFn: () => Promise.all([api.listAlertChannels(), api.listAlertRules()]),
  })
  return <Loaded query={query}>{([channels, rules]) => <RulesAndChannels channels={channels} rules={rules} />}</Loaded>
}

export function AlertsPage(): ReactNode {
  const t = useMessages(alertsMessages)
  const common = useMessages(commonMessages)
  const [inUrl, setInUrl] = useUrlState()
  const tab = inUrl('tab') === 'deliveries' ? 'deliveries' : 'rules'
  return (
    <Page title={common.alerts}>
      <Tabs value={tab} onChange={(next) => setInUrl({ tab: next ?? undefined })} className={layout.column}>
        <Tabs.List px={4}>
          <Tabs.Tab value="rules">{t.setUp}</Tabs.Tab>
          <Tabs.Tab value="deliveries">{t.deliveries}</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel key={tab} value={tab} className={layout.column}>
          {tab === 'rules' ? <SetUp /> : <Deliveries />}
        </Tabs.Panel>
      </Tabs>
    </Page>
  )
}
