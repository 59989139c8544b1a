import { Button, Divider, Group, Stack, Tooltip } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import type { Problem } from '@penstock/core'
import { isActive, type Job } from '@penstock/studio/contract'
import {
  IconChecks,
  IconCloudUpload,
  IconDeviceFloppy,
  IconHistory,
  IconPlayerPlayFilled,
  IconVariable,
  IconVersions,
} from '@tabler/icons-react'
import { useQueryClient } from '@tanstack/react-query'
import { useMemo, useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { JobParameters, JobParametersContext } from '@/data/job-parameters.ts'
import { jobProblems, useConnections, useTree } from '@/data/studio.ts'
import { parameterMessages } from '@/features/parameters/messages.ts'
import { RunWithDialog } from '@/features/parameters/run-with-dialog.tsx'
import { noteStartedRun, useRuns } from '@/features/runs/run-queries.ts'
import type { RunOptions, RunStarter } from '@/features/runs/run-starter.ts'
import { verificationMessages } from '@/features/verification/messages.ts'
import { Watermarks } from '@/features/watermarks/watermarks.tsx'
import { Wizard } from '@/features/wizard/wizard.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import { ProblemNotice } from '@/ui/notice.tsx'
import { Page } from '@/ui/page.tsx'
import { Tag } from '@/ui/tag.tsx'
import { useNow } from '@/ui/time-ago.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { HistoryDialog, type HistoryKind } from './history-dialog.tsx'
import { editorMessages } from './messages.ts'
import { RunPanel } from './run-panel.tsx'
import { SubmitDialog } from './submit-dialog.tsx'
import type { JobEditor } from './use-job-editor.ts'
import { useJobWrite } from './use-job-write.ts'

const MOST_PROBLEMS_SHOWN = 20

/** What every kind of job has around its editor: Save, Run, Submit, history and the latest run. */
export function JobWorkspace({ job, editor }: { job: Job; editor: JobEditor }): ReactNode {
  const t = useMessages(editorMessages)
  const common = useMessages(commonMessages)
  const verification = useMessages(verificationMessages)
  const { runWith } = useMessages(parameterMessages)
  const connections = useConnections().data
  const queries = useQueryClient()
  const name = useTree().data?.find(({ id }) => id === job.id)?.name ?? job.name
  const runs = useRuns({ jobId: job.id }).data
  const latestRun = runs?.[0]
  const [dialog, setDialog] = useState<HistoryKind | 'submit' | 'run-with'>()
  const [problems, setProblems] = useState<readonly Problem[]>([])
  const [panelOpen, setPanelOpen] = useState(job.activeRunId !== null)
  const [, setInUrl] = useUrlState()
  const close = (): void => setDialog(undefined)
  const time = useNow(60_000)
  const { parameters: declared, settings } = editor.document
  const parameters = useMemo(
    () => new JobParameters(declared, settings.timeZone, { time, jobName: name, jobId: job.id }),
    [declared, settings.timeZone, time, name, job.id],
  )

  const save = useJobWrite(editor.saved)
  const run = useJobWrite(async (options: RunOptions) => {
    const { id, revision } = await editor.saved()
    await noteStartedRun(queries, await api.startRun({ params: { id }, body: { baseRevision: revision, ...options } }))
    if (options.action?.kind === 'verify') setInUrl({ tab: undefined })
    setPanelOpen(true)
  })
  // A second write would be refused as stale by the first.
  const writing = save.isPending || run.isPending
  useHotkeys([['mod+S', (): void => (writing ? undefined : save.mutate())]], [])

  function whenReady(proceed: () => void): void {
    const found = jobProblems(editor.document, connections)
    setProblems(found)
    if (found.length === 0 && !writing) proceed()
  }

  const active = latestRun !== undefined && isActive(latestRun.status)
  const starter: RunStarter = { busy: writing || active, start: (options) => whenReady(() => run.mutate(options)) }
  const watermarks = (
    <Watermarks
      document={editor.document}
      endedRunId={runs?.find(({ status }) => !isActive(status))?.id}
      starter={starter}
    />
  )

  const { origin } = editor.base
  const detail = (
    <Group role="status" aria-label={t.saveState} gap={6} wrap="nowrap" flex="none">
      <Tag>{t[origin.kind](origin.number)}</Tag>
      {editor.dirty && <Tag tone="warn">{t.unsaved}</Tag>}
    </Group>
  )
  const actions = (
    <>
      <Button
        variant="subtle"
        color="gray"
        px={8}
        leftSection={<IconHistory size={15} />}
        onClick={() => setDialog('draft')}
      >
        {t.drafts}
      </Button>
      <Button
        variant="subtle"
        color="gray"
        px={8}
        leftSection={<IconVersions size={15} />}
        onClick={() => setDialog('version')}
      >
        {t.versions}
      </Button>
      <Divider orientation="vertical" my={6} mr={4} />
      <Tooltip label={t.saveShortcut}>
        <Button
          variant="default"
          leftSection={<IconDeviceFloppy size={15} />}
          disabled={!editor.dirty || run.isPending}
          loading={save.isPending}
          onClick={() => save.mutate()}
        >
          {common.save}
        </Button>
      </Tooltip>
      <Button
        variant="default"
        leftSection={<IconCloudUpload size={15} />}
        disabled={writing}
        onClick={() => whenReady(() => setDialog('submit'))}
      >
        {t.submit}
      </Button>
      <Tooltip label={verification.verifyHelp}>
        <Button
          variant="default"
          leftSection={<IconChecks size={15} />}
          disabled={starter.busy}
          onClick={() => starter.start({ action: { kind: 'verify' } })}
        >
          {verification.verify}
        </Button>
      </Tooltip>
      <Button.Group>
        <Button
          leftSection={<IconPlayerPlayFilled size={13} />}
          disabled={save.isPending || active}
          loading={run.isPending}
          onClick={() => starter.start({})}
        >
          {t.run}
        </Button>
        <Tooltip label={runWith}>
          <Button
            px={7}
            ml={1}
            aria-label={runWith}
            disabled={starter.busy}
            onClick={() => whenReady(() => setDialog('run-with'))}
          >
            <IconVariable size={15} />
          </Button>
        </Tooltip>
      </Button.Group>
    </>
  )

  return (
    <Page title={name} detail={detail} actions={actions}>
      <JobParametersContext value={parameters}>
        <Wizard document={editor.document} onChange={editor.edit} starter={starter} watermarks={watermarks} />
      </JobParametersContext>
      <RunPanel
        runId={runs && (latestRun?.id ?? null)}
        open={panelOpen}
        onToggle={() => setPanelOpen(!panelOpen)}
        starter={starter}
      />
      {dialog === 'submit' && (
        <SubmitDialog editor={editor} nextVersion={(job.latestVersion ?? 0) + 1} onClose={close} />
      )}
      {dialog === 'run-with' && <RunWithDialog parameters={parameters} starter={starter} onClose={close} />}
      {(dialog === 'draft' || dialog === 'version') && <HistoryDialog kind={dialog} editor={editor} onClose={close} />}
      {problems.length > 0 && (
        <Dialog title={t.notReady} onClose={() => setProblems([])}>
          <Stack gap={6}>
            {problems.slice(0, MOST_PROBLEMS_SHOWN).map((problem) => (
              <ProblemNotice key={problem.message.en} problem={problem} />
            ))}
          </Stack>
        </Dialog>
      )}
    </Page>
  )
}
