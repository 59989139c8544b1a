'use client'

import { Button, Text } from '@mantine/core'
import type { TreeNode } from '@penstock/studio/contract'
import { IconArrowsExchange, IconFileImport, IconPlus, IconSchema } from '@tabler/icons-react'
import { useMemo, useState, type ReactNode } from 'react'
import { useTree } from '@/data/studio.ts'
import { SampleDataButton } from '@/features/overview/sample-data-button.tsx'
import { shownStatus, Status } from '@/features/runs/status.tsx'
import { ImportDialog } from '@/features/transfer/import-dialog.tsx'
import { transferMessages } from '@/features/transfer/messages.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, RowLink, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { TimeAgo } from '@/ui/time-ago.tsx'
import { treeMessages } from './messages.ts'
import { NewCanvasJobDialog, NewJobDialog } from './tree-dialogs.tsx'
import { indexTree, pathText } from './tree-model.ts'

/** Every job, the latest changed first. */
export function JobsPage(): ReactNode {
  const t = useMessages(treeMessages)
  const transfer = useMessages(transferMessages)
  const common = useMessages(commonMessages)
  const nodes = useTree()
  const [creating, setCreating] = useState<'template' | 'canvas' | 'import'>()
  const tree = useMemo(() => indexTree(nodes.data ?? []), [nodes.data])
  const jobs = tree.nodes
    .filter(({ kind }) => kind === 'job')
    .toSorted((one, other) => other.updatedAt.localeCompare(one.updatedAt))

  const columns: Column<TreeNode>[] = [
    { title: common.name, width: '3fr', cell: ({ id, name }) => <RowLink href={`/jobs/${id}`}>{name}</RowLink> },
    { title: t.folder, width: '2fr', cell: ({ parentId }) => <Clipped dimmed>{pathText(tree, parentId)}</Clipped> },
    { title: t.version, width: 70, cell: ({ latestVersion }) => (latestVersion ? `v${latestVersion}` : t.draftOnly) },
    {
      title: t.lastRun,
      width: 140,
      cell: ({ lastRun }) =>
        lastRun ? <Status status={shownStatus(lastRun)} /> : <Text c="dimmed">{t.neverRun}</Text>,
    },
    { title: t.updated, width: 120, align: 'end', cell: ({ updatedAt }) => <TimeAgo time={updatedAt} /> },
  ]
  const create = (
    <>
      <Button variant="default" leftSection={<IconFileImport size={15} />} onClick={() => setCreating('import')}>
        {transfer.importShort}
      </Button>
      <Button variant="default" leftSection={<IconSchema size={15} />} onClick={() => setCreating('canvas')}>
        {t.newCanvasJob}
      </Button>
      <Button leftSection={<IconPlus size={15} />} onClick={() => setCreating('template')}>
        {t.newJob}
      </Button>
    </>
  )

  return (
    <Page title={common.jobs} actions={jobs.length > 0 && create}>
      <Loaded query={nodes}>
        {() =>
          jobs.length > 0 ? (
            <DataTable label={common.jobs} rows={jobs} columns={columns} keyOf={({ id }) => id} />
          ) : (
            <Empty icon={IconArrowsExchange} title={t.noJobs} description={t.noJobsHelp}>
              {create}
              <SampleDataButton variant="default" />
            </Empty>
          )
        }
      </Loaded>
      {creating === 'template' && <NewJobDialog parentId={null} onClose={() => setCreating(undefined)} />}
      {creating === 'canvas' && <NewCanvasJobDialog parentId={null} onClose={() => setCreating(undefined)} />}
      {creating === 'import' && <ImportDialog parentId={null} onClose={() => setCreating(undefined)} />}
    </Page>
  )
}
