import { Button, Divider, Tooltip } from '@mantine/core'
import {
  IconChecks,
  IconCloudUpload,
  IconDeviceFloppy,
  IconFileExport,
  IconHistory,
  IconPlayerPlayFilled,
  IconVariable,
  IconVersions,
} from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { HistoryKind } from '@/features/compare/history.ts'
import { parameterMessages } from '@/features/parameters/messages.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { ScheduleLink } from '@/features/scheduler/schedule-link.tsx'
import { transferMessages } from '@/features/transfer/messages.ts'
import { verificationMessages } from '@/features/verification/messages.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import { editorMessages } from './messages.ts'
import classes from './workspace.module.css'

interface JobActionsProps {
  readonly dirty: boolean
  readonly saving: boolean
  readonly starting: boolean
  readonly verifiable: boolean
  /** The job's id, once it has a version to schedule. */
  readonly submittedId?: string
  readonly starter: RunStarter
  readonly onHistory: (kind: HistoryKind) => void
  readonly onExport: () => void
  readonly onSave: () => void
  readonly onSubmit: () => void
  readonly onRunWith: () => void
}

const QUIET = { variant: 'subtle', color: 'gray', px: 6, className: classes.spare } as const
const PLAIN = { variant: 'default', px: 11, className: classes.spare } as const

/** History, Export, Save, Submit, Verify and Run. */
export function JobActions({
  dirty,
  saving,
  starting,
  verifiable,
  submittedId,
  starter,
  ...on
}: JobActionsProps): ReactNode {
  const t = useMessages(editorMessages)
  const transfer = useMessages(transferMessages)
  const common = useMessages(commonMessages)
  const verification = useMessages(verificationMessages)
  const { runWith } = useMessages(parameterMessages)
  return (
    <>
      <Button {...QUIET} leftSection={<IconHistory size={15} />} onClick={() => on.onHistory('draft')}>
        {t.drafts}
      </Button>
      <Button {...QUIET} leftSection={<IconVersions size={15} />} onClick={() => on.onHistory('version')}>
        {t.versions}
      </Button>
      <IconButton icon={IconFileExport} label={transfer.export} onClick={on.onExport} />
      {submittedId && <ScheduleLink jobId={submittedId} />}
      <Divider orientation="vertical" my={6} mr={4} />
      <Tooltip label={t.saveShortcut}>
        <Button
          {...PLAIN}
          leftSection={<IconDeviceFloppy size={15} />}
          disabled={!dirty || starting}
          loading={saving}
          onClick={on.onSave}
        >
          {common.save}
        </Button>
      </Tooltip>
      <Button
        {...PLAIN}
        leftSection={<IconCloudUpload size={15} />}
        disabled={saving || starting}
        onClick={on.onSubmit}
      >
        {t.submit}
      </Button>
      {verifiable && (
        <Tooltip label={verification.verifyHelp}>
          <Button
            {...PLAIN}
            leftSection={<IconChecks size={15} />}
            disabled={starter.busy}
            onClick={() => starter.start({ action: { kind: 'verify' } })}
          >
            {verification.verify}
          </Button>
        </Tooltip>
      )}
      <Button.Group>
        <Button
          leftSection={<IconPlayerPlayFilled size={13} />}
          disabled={starter.busy && !starting}
          loading={starting}
          onClick={() => starter.start({})}
        >
          {t.run}
        </Button>
        <Tooltip label={runWith}>
          <Button px={7} ml={1} aria-label={runWith} disabled={starter.busy} onClick={on.onRunWith}>
            <IconVariable size={15} />
          </Button>
        </Tooltip>
      </Button.Group>
    </>
  )
}
