import { Checkbox, Text } from '@mantine/core'
import { manifestOf } from '@penstock/connectors/manifests'
import type { TableReport } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { useConnections } from '@/data/studio.ts'
import { useNodeTitle } from '@/features/canvas/node-title.ts'
import { useRunDocument } from '@/features/runs/run-queries.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { Notice } from '@/ui/notice.tsx'
import { verificationMessages } from './messages.ts'
import { leftToDelete, leftToWrite, sumOf, tableCount, tableNames } from './verified-tables.ts'

interface RepairDialogProps {
  readonly runId: string
  readonly tables: readonly TableReport[]
  readonly starter: RunStarter
  readonly onClose: () => void
}

export function RepairDialog({ runId, tables, starter, onClose }: RepairDialogProps): ReactNode {
  const t = useMessages(verificationMessages)
  const titleOf = useNodeTitle()
  const [deleteExtras, setDeleteExtras] = useState(false)
  const sinks = useRunDocument(runId).data?.nodes.filter((node) => node.kind === 'sink') ?? []
  const connections = useConnections().data
  const takesOnlyFiles = ({ sink }: TableReport): boolean => {
    const node = sinks.find(({ id }) => id === sink) ?? sinks[0]
    const connection = connections?.find(({ id }) => id === node?.connection)
    return connection !== undefined && manifestOf(connection.connector).sink?.filesOnly === true
  }
  const addsOnly = tables.some((table) => sumOf([table], leftToDelete) > 0 && takesOnlyFiles(table))
  const names = tableNames(tables)
  // A table may go to other targets too, which are to be left as they are.
  const chosen = sinks.length > 1 ? sinks.filter(({ id }) => tables.some(({ sink }) => sink === id)) : undefined
  const toWrite = sumOf(tables, leftToWrite)
  const toDelete = sumOf(tables, leftToDelete)
  return (
    <FormDialog
      title={t.repair}
      width={500}
      submitLabel={deleteExtras ? t.repairAndDelete : t.repair}
      danger={deleteExtras}
      canSubmit={sinks.length > 0 && !starter.busy && (toWrite > 0 || deleteExtras)}
      onClose={onClose}
      onSubmit={() => {
        onClose()
        const ids = chosen?.map(({ id }) => id)
        starter.start({ action: { kind: 'verify', tables: names, sinks: ids, repair: true, deleteExtras } })
      }}
    >
      <Text>{t.repairHelp(toWrite, tableCount(tables))}</Text>
      {chosen && <Text fw={500}>{t.repairIn(chosen.map(titleOf))}</Text>}
      {toDelete > 0 && (
        <Checkbox
          label={t.deleteExtras(toDelete)}
          description={addsOnly && t.cannotDelete}
          disabled={addsOnly}
          checked={deleteExtras}
          onChange={(event) => setDeleteExtras(event.currentTarget.checked)}
        />
      )}
      {deleteExtras && <Notice tone="warn">{t.deleteWarning}</Notice>}
    </FormDialog>
  )
}
