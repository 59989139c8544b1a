'use client'

import { Box, Button, Stack } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import type { SavedConnection } from '@penstock/studio/contract'
import { IconDatabase, IconFiles, IconPencil, IconPlugConnected, IconTable } from '@tabler/icons-react'
import { useMutation } from '@tanstack/react-query'
import Link from 'next/link'
import { useParams } from 'next/navigation'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { placeOf, useFirstLevel, useTables } from '@/data/catalog.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { useConnection } from '@/data/studio.ts'
import { RobotPanel } from '@/features/alert/robot-panel.tsx'
import { NamespacePicker } from '@/features/catalog/namespace-picker.tsx'
import { RefreshButton } from '@/features/catalog/refresh-button.tsx'
import { TableList } from '@/features/catalog/table-list.tsx'
import { FileManager } from '@/features/files/file-manager.tsx'
import { fileMessages } from '@/features/files/messages.ts'
import { tableOptionMessages } from '@/features/table-options/messages.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { BackLink } from '@/ui/back-link.tsx'
import { Clipped } from '@/ui/clipped.tsx'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice, Loaded, LoadingRows } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { Diagnosis } from './diagnosis.tsx'
import { connectionMessages } from './messages.ts'
import { addressOf } from './option-values.ts'
import { TableDetail } from './table-detail.tsx'

function Browser({ connection }: { connection: SavedConnection }): ReactNode {
  const t = useMessages(connectionMessages)
  const common = useMessages(commonMessages)
  const [inUrl, setInUrl] = useUrlState()
  const { files } = useMessages(fileMessages)
  const chosen = { database: inUrl('database'), schema: inUrl('schema'), folder: inUrl('folder') }
  // A folder is typed, and only a pause asks for its tables.
  const [folder] = useDebouncedValue(chosen.folder, 250)
  const place = placeOf(connection, { ...chosen, folder })
  const hasFiles = place.manifest.localFolder !== undefined
  const defining = useMessages(tableOptionMessages)
  const databases = useFirstLevel(place)
  const tables = useTables(place)
  const table = tables.data?.find(({ name }) => name === inUrl('table'))
  const failed = [databases, tables].find(({ error }) => error)
  const test = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () => api.testConnection({ params: { id: connection.id } }),
  })

  const lead = (
    <>
      <BackLink href="/connections">{common.connections}</BackLink>
      <ConnectorIcon connector={connection.connector} size={22} />
    </>
  )
  const actions = (
    <>
      {place.manifest.source && <RefreshButton />}
      <Button
        variant="default"
        leftSection={<IconPlugConnected size={15} />}
        loading={test.isPending}
        onClick={() => test.mutate()}
      >
        {t.test}
      </Button>
      <Button
        variant="default"
        leftSection={<IconPencil size={15} />}
        component={Link}
        href={`/connections/${connection.id}/edit`}
      >
        {common.edit}
      </Button>
    </>
  )
  return (
    <Page
      title={connection.name}
      lead={lead}
      detail={<Clipped dimmed>{addressOf(place.manifest, connection.options)}</Clipped>}
      actions={actions}
    >
      <div className={layout.row}>
        <Box className={layout.side} w={260} display={place.manifest.source ? undefined : 'none'}>
          <Stack gap={8} p={10} pb={4}>
            <NamespacePicker
              place={placeOf(connection, chosen)}
              onChange={(namespace) => setInUrl({ ...namespace, table: undefined })}
            />
          </Stack>
          {hasFiles && (
            <Box h={32} mt={4} flex="none">
              <button
                type="button"
                className={layout.item}
                aria-current={!table}
                onClick={() => setInUrl({ table: undefined })}
              >
                <IconFiles size={15} aria-hidden />
                {files}
              </button>
            </Box>
          )}
          {tables.isLoading && <LoadingRows />}
          {tables.data && (
            <TableList tables={tables.data} current={table?.name} onChoose={(name) => setInUrl({ table: name })} />
          )}
        </Box>
        <div className={layout.column}>
          {(test.data ?? test.error ?? failed) && (
            <Box p="sm">
              {test.isIdle && failed ? (
                <ErrorNotice error={failed.error} onRetry={failed.refetch} />
              ) : (
                <Diagnosis manifest={place.manifest} probe={test.data} error={test.error} />
              )}
            </Box>
          )}
          {table && <TableDetail key={table.name} place={place} table={table} />}
          {!table && hasFiles && !databases.error && (
            <FileManager connection={connection} folder={folder} onOpenFolder={(path) => setInUrl({ folder: path })} />
          )}
          {!place.manifest.source && <RobotPanel connection={connection.id} />}
          {!table &&
            place.manifest.source &&
            !hasFiles &&
            !failed &&
            !tables.isLoading &&
            (place.complete ? (
              <Empty
                icon={IconTable}
                title={t.chooseTable}
                description={place.manifest.source.definesTables ? defining.browseHelp : t.browseHelp}
              />
            ) : (
              <Empty icon={IconDatabase} title={t.chooseDatabase} />
            ))}
        </div>
      </div>
    </Page>
  )
}

export function BrowsePage(): ReactNode {
  const { id } = useParams<{ id: string }>()
  return <Loaded query={useConnection(id)}>{(connection) => <Browser connection={connection} />}</Loaded>
}
