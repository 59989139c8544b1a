import { ActionIcon, Anchor, Box, Breadcrumbs, Button, FileButton, Text, Tooltip } from '@mantine/core'
import { pathOf } from '@penstock/studio/client'
import type { FileListing, LocalFile, SavedConnection } from '@penstock/studio/contract'
import { IconDownload, IconFile, IconFolder, IconTrash, IconUpload } from '@tabler/icons-react'
import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query'
import { useRef, useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { formatBytes } from '@/i18n/format.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { FormDialog } from '@/ui/dialog.tsx'
import { Empty } from '@/ui/empty.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { TimeAgo } from '@/ui/time-ago.tsx'
import { fileMessages } from './messages.ts'
import { useUploads } from './use-uploads.ts'

interface FileManagerProps {
  readonly connection: SavedConnection
  readonly folder: string | undefined
  readonly onOpenFolder: (folder: string | undefined) => void
}

/** A folder has only its name. */
type Entry = Pick<LocalFile, 'name'> & Partial<LocalFile>

function DeleteDialog({
  connection: { id },
  folder,
  name,
  onClose,
}: FileManagerProps & { name: string; onClose: () => void }): ReactNode {
  const t = useMessages(fileMessages)
  const common = useMessages(commonMessages)
  const queries = useQueryClient()
  const remove = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () => api.deleteFile({ params: { id }, query: { folder, name } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ['catalog'] }).then(onClose),
  })
  return (
    <FormDialog
      title={t.deleteNamed(name)}
      submitLabel={common.delete}
      danger
      request={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <Text>{t.deleteHelp}</Text>
    </FormDialog>
  )
}

function Files({ listing, ...props }: FileManagerProps & { listing: FileListing }): ReactNode {
  const { connection, folder, onOpenFolder } = props
  const t = useMessages(fileMessages)
  const common = useMessages(commonMessages)
  const uploads = useUploads(connection.id, folder, listing)
  const resetChooser = useRef<() => void>(null)
  const [doomed, setDoomed] = useState<string>()
  const parts = folder?.split('/').filter(Boolean) ?? []
  const link = (name: string, path: readonly string[]): ReactNode => (
    <Anchor
      key={path.length}
      component="button"
      type="button"
      fz="sm"
      truncate
      onClick={() => onOpenFolder(path.join('/') || undefined)}
    >
      {name}
    </Anchor>
  )
  const entries: Entry[] = [...listing.folders.map((name) => ({ name })), ...listing.files]
  const columns: Column<Entry>[] = [
    {
      title: common.name,
      width: '1fr',
      cell: ({ name, size }) => {
        const Icon = size === undefined ? IconFolder : IconFile
        return (
          <>
            <Icon size={16} color="var(--mantine-color-dimmed)" aria-hidden />
            {size === undefined ? link(name, [...parts, name]) : <Clipped>{name}</Clipped>}
          </>
        )
      },
    },
    { title: t.size, width: 90, align: 'end', cell: ({ size }) => size !== undefined && formatBytes(size) },
    {
      title: t.modified,
      width: 140,
      align: 'end',
      cell: ({ modifiedAt }) => modifiedAt && <TimeAgo time={modifiedAt} />,
    },
    {
      title: t.actions,
      heading: null,
      width: 64,
      align: 'end',
      cell: ({ name, size }) => (
        <>
          {size !== undefined && (
            <Tooltip label={t.download(name)}>
              <ActionIcon
                component="a"
                href={pathOf('downloadFile', { params: { id: connection.id }, query: { folder, name } })}
                download
                aria-label={t.download(name)}
              >
                <IconDownload size={16} />
              </ActionIcon>
            </Tooltip>
          )}
          <IconButton icon={IconTrash} label={t.deleteNamed(name)} onClick={() => setDoomed(name)} />
        </>
      ),
    },
  ]
  return (
    <Box
      className={layout.column}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault()
        uploads.add([...event.dataTransfer.files])
      }}
    >
      <div className={layout.bar}>
        <Breadcrumbs
          role="navigation"
          aria-label={t.path}
          separatorMargin={6}
          flex={1}
          miw={0}
          style={{ flexWrap: 'nowrap' }}
        >
          {[connection.name, ...parts].map((name, depth) => link(name, parts.slice(0, depth)))}
        </Breadcrumbs>
        <FileButton
          multiple
          resetRef={resetChooser}
          inputProps={{ 'aria-label': t.chooser }}
          onChange={(files) => {
            uploads.add(files)
            resetChooser.current?.() // So that the same file can be chosen again.
          }}
        >
          {(chooser) => (
            <Button {...chooser} leftSection={<IconUpload size={15} />} loading={uploads.sending !== undefined}>
              {t.upload}
            </Button>
          )}
        </FileButton>
      </div>
      {entries.length === 0 ? (
        <Empty icon={IconUpload} title={t.none} description={t.noneHelp} />
      ) : (
        <DataTable label={t.files} rows={entries} columns={columns} keyOf={({ name }) => name} />
      )}
      <div className={layout.footer} role="status">
        <Clipped dimmed>
          {uploads.sending === undefined ? t.limit(formatBytes(listing.maxUploadBytes)) : t.uploading(uploads.sending)}
        </Clipped>
        {listing.more && <Clipped dimmed>{t.more}</Clipped>}
      </div>
      {doomed !== undefined && <DeleteDialog {...props} name={doomed} onClose={() => setDoomed(undefined)} />}
      {uploads.clash && (
        <FormDialog
          title={t.replaceNamed(uploads.clash.name)}
          submitLabel={t.replace}
          danger
          onSubmit={() => uploads.decide(true)}
          onClose={() => uploads.decide(false)}
        >
          <Text>{t.replaceHelp}</Text>
        </FormDialog>
      )}
    </Box>
  )
}

/** One folder of a connection to local files: what it holds, to upload, download or delete. */
export function FileManager(props: FileManagerProps): ReactNode {
  const {
    connection: { id },
    folder,
  } = props
  const listing = useQuery({
    queryKey: ['catalog', id, 'files', folder],
    queryFn: () => api.listFiles({ params: { id }, query: { folder } }),
  })
  // Its own key, so that files that wait their turn still go to the folder they were meant for.
  return <Loaded query={listing}>{(data) => <Files key={folder} {...props} listing={data} />}</Loaded>
}
