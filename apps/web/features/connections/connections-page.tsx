'use client'

import { Button } from '@mantine/core'
import { manifestOf } from '@penstock/connectors/manifests'
import type { SavedConnection } from '@penstock/studio/contract'
import { IconDatabase, IconPencil, IconPlus, IconSearch, IconTrash } from '@tabler/icons-react'
import Link from 'next/link'
import { useRouter } from 'next/navigation'
import { useState, type ReactNode } from 'react'
import { useConnections } from '@/data/studio.ts'
import { SampleDataButton } from '@/features/overview/sample-data-button.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'
import { DataTable, RowLink, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { TimeAgo } from '@/ui/time-ago.tsx'
import { ConnectorTitle } from './connector-title.tsx'
import { DeleteConnectionDialog } from './delete-dialog.tsx'
import { connectionMessages } from './messages.ts'
import { addressOf } from './option-values.ts'

export function ConnectionsPage(): ReactNode {
  const t = useMessages(connectionMessages)
  const common = useMessages(commonMessages)
  const router = useRouter()
  const connections = useConnections()
  const [search, setSearch] = useState('')
  const [doomed, setDoomed] = useState<SavedConnection>()

  const columns: Column<SavedConnection>[] = [
    {
      title: common.name,
      width: '3fr',
      cell: ({ id, name, connector }) => (
        <>
          <ConnectorIcon connector={connector} size={20} />
          <RowLink href={`/connections/${id}`}>{name}</RowLink>
        </>
      ),
    },
    { title: t.type, width: '2fr', cell: ({ connector }) => <ConnectorTitle manifest={manifestOf(connector)} /> },
    {
      title: t.address,
      width: '3fr',
      cell: ({ connector, options }) => <Clipped>{addressOf(manifestOf(connector), options)}</Clipped>,
    },
    { title: t.usedBy, width: 100, cell: ({ usedBy }) => t.jobCount(usedBy.length) },
    { title: t.updated, width: 130, cell: ({ updatedAt }) => <TimeAgo time={updatedAt} /> },
    {
      title: t.actions,
      heading: null,
      width: 60,
      cell: (connection) => (
        <>
          <IconButton
            icon={IconPencil}
            label={t.editNamed(connection.name)}
            onClick={() => router.push(`/connections/${connection.id}/edit`)}
          />
          <IconButton icon={IconTrash} label={t.deleteNamed(connection.name)} onClick={() => setDoomed(connection)} />
        </>
      ),
    },
  ]
  const create = (
    <Button component={Link} href="/connections/new" leftSection={<IconPlus size={15} />}>
      {t.newConnection}
    </Button>
  )
  const actions = Boolean(connections.data?.length) && (
    <>
      <SearchInput label={t.search} value={search} onChange={setSearch} w={220} />
      {create}
    </>
  )

  return (
    <Page title={common.connections} actions={actions}>
      <Loaded query={connections}>
        {(all) => {
          const shown = matching(all, search, ({ name }) => name)
          if (shown.length > 0)
            return (
              <DataTable
                label={common.connections}
                rows={shown}
                columns={columns}
                keyOf={({ id }) => id}
                rowHeight={44}
              />
            )
          if (all.length > 0) return <Empty icon={IconSearch} title={common.noMatch} />
          return (
            <Empty icon={IconDatabase} title={t.none} description={t.noneHelp}>
              {create}
              <SampleDataButton variant="default" />
            </Empty>
          )
        }}
      </Loaded>
      {doomed && <DeleteConnectionDialog connection={doomed} onClose={() => setDoomed(undefined)} />}
    </Page>
  )
}
