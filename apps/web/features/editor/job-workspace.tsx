import { Group } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { scriptOf, type Problem } from '@penstock/core'
import { isActive, type Job } from '@penstock/studio/contract'
import { useQueryClient } from '@tanstack/react-query'
import dynamic from 'next/dynamic'
import { useMemo, useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { JobParameters, JobParametersContext } from '@/data/job-parameters.ts'
import { jobProblems, useConnections, useTree } from '@/data/studio.ts'
import { sendsOnlyMessages } from '@/features/alert/sends-messages.ts'
import { Canvas } from '@/features/canvas/canvas.tsx'
import { useNodeTitle, withTitles } from '@/features/canvas/node-title.ts'
import { Comparison } from '@/features/compare/comparison.tsx'
import type { HistoryKind } from '@/features/compare/history.ts'
import { RunWithDialog } from '@/features/parameters/run-with-dialog.tsx'
import { noteStartedRun, useRuns } from '@/features/runs/run-queries.ts'
import type { RunOptions, RunStarter } from '@/features/runs/run-starter.ts'
import { ScriptEditor } from '@/features/script/script-editor.tsx'
import { ExportDialog } from '@/features/transfer/export-dialog.tsx'
import { Watermarks } from '@/features/watermarks/watermarks.tsx'
import { Wizard } from '@/features/wizard/wizard.tsx'
import { useYamlDraft } from '@/features/yaml/use-yaml-draft.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { BackLink } from '@/ui/back-link.tsx'
import { LoadingRows } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { Tag } from '@/ui/tag.tsx'
import { useNow } from '@/ui/time-ago.tsx'
import { useShortcuts } from '@/ui/use-shortcuts.ts'
import { useUrlState } from '@/ui/use-url-state.ts'
import { HistoryDialog } from './history-dialog.tsx'
import { JobActions } from './job-actions.tsx'
import { isCanvasJob, JOB_VIEWS, viewsOf, type JobView } from './job-views.ts'
import { editorMessages } from './messages.ts'
import { ProblemsDialog } from './problems-dialog.tsx'
import { RunPanel } from './run-panel.tsx'
import { SubmitDialog } from './submit-dialog.tsx'
import type { JobEditor } from './use-job-editor.ts'
import { useJobWrite } from './use-job-write.ts'
import { ViewSwitch } from './view-switch.tsx'
import classes from './workspace.module.css'

const YamlView = dynamic(async () => (await import('@/features/yaml/yaml-view.tsx')).YamlView, {
  ssr: false,
  loading: LoadingRows,
})

/** What every kind of job has around its editor: the choice of view, Save, Run, Submit, history and the latest run. */
export function JobWorkspace({ job, editor }: { job: Job; editor: JobEditor }): ReactNode {
  const { document } = editor
  const t = useMessages(editorMessages)
  const common = useMessages(commonMessages)
  const connections = useConnections().data
  const titleOf = useNodeTitle()
  const queries = useQueryClient()
  const name = useTree().data?.find(({ id }) => id === job.id)?.name ?? job.name
  const runs = useRuns({ jobId: job.id }).data
  const latestRun = runs?.[0]
  const [dialog, setDialog] = useState<HistoryKind | 'submit' | 'run-with' | 'export'>()
  const [problems, setProblems] = useState<readonly Problem[]>([])
  const [inUrl, setInUrl] = useUrlState()
  const close = (): void => setDialog(undefined)
  const time = useNow(60_000)
  const { parameters: declared, settings } = document
  const parameters = useMemo(
    () => new JobParameters(declared, settings.timeZone, { time, jobName: name, jobId: job.id }),
    [declared, settings.timeZone, time, name, job.id],
  )

  // Fixed as the job opens, or a canvas would turn into the wizard as soon as it fitted one.
  const [firstView] = useState<JobView>(isCanvasJob(document) ? 'canvas' : 'wizard')
  const script = scriptOf(document)
  const views = viewsOf(document)
  const wanted = JOB_VIEWS.find((known) => known === inUrl('view')) ?? firstView
  const view = views.includes(wanted) ? wanted : views[0]!
  const showView = (next: JobView): void => setInUrl({ view: next, node: undefined })
  const yaml = useYamlDraft(job.id, () => showView('yaml'))

  // The canvas shows a run on its nodes, so there the panel waits until the log is needed.
  const [panel, setPanel] = useState<boolean | 'if-it-fails'>(job.activeRunId !== null && view !== 'canvas')
  const nodeOpen = view === 'canvas' && document.nodes.some(({ id }) => id === inUrl('node'))
  const panelOpen = !nodeOpen && (panel === 'if-it-fails' ? latestRun?.status === 'failed' : panel)
  function togglePanel(): void {
    if (nodeOpen) setInUrl({ node: undefined }) // There is no room for both.
    setPanel(!panelOpen)
  }

  const save = useJobWrite(editor.saved)
  const run = useJobWrite(async (options: RunOptions) => {
    const { id, revision } = await editor.saved()
    await noteStartedRun(queries, await api.startRun({ params: { id }, body: { baseRevision: revision, ...options } }))
    if (options.action?.kind === 'verify') setInUrl({ tab: undefined })
    if (nodeOpen) setInUrl({ node: undefined })
    setPanel((now) => view !== 'canvas' || options.action !== undefined || now === true || 'if-it-fails')
  })
  // A second write would be refused as stale by the first.
  const writing = save.isPending || run.isPending
  useHotkeys([['mod+S', (): void => (writing ? undefined : yaml.guard(save.mutate))]], [], true)
  useShortcuts([
    [['mod+Z'], () => editor.undo?.()],
    [['mod+shift+Z', 'ctrl+Y'], () => editor.redo?.()],
  ])

  function whenReady(proceed: () => void): void {
    yaml.guard(() => {
      const found = jobProblems(view === 'canvas' ? withTitles(document, titleOf) : document, connections)
      setProblems(found)
      if (found.length === 0 && !writing) proceed()
    })
  }

  const active = latestRun !== undefined && isActive(latestRun.status)
  const starter: RunStarter = { busy: writing || active, start: (options) => whenReady(() => run.mutate(options)) }
  const watermarks = (
    <Watermarks document={document} endedRunId={runs?.find(({ status }) => !isActive(status))?.id} starter={starter} />
  )

  const { origin } = editor.base
  const detail = (
    <Group role="status" aria-label={t.saveState} gap={6} wrap="nowrap" flex="none">
      <Tag>{t[origin.kind](origin.number)}</Tag>
      {(editor.dirty || yaml.unapplied) && <Tag tone="warn">{t.unsaved}</Tag>}
    </Group>
  )
  const actions = (
    <>
      <ViewSwitch
        view={view}
        offered={views}
        onChange={(next) => (next === 'yaml' ? showView(next) : yaml.guard(() => showView(next)))}
      />
      <JobActions
        dirty={editor.dirty || yaml.unapplied}
        saving={save.isPending}
        starting={run.isPending}
        verifiable={!script && !sendsOnlyMessages(document, connections)}
        submittedId={job.latestVersion === null ? undefined : job.id}
        starter={starter}
        onHistory={(kind) => yaml.guard(() => setDialog(kind))}
        onExport={() => yaml.guard(() => setDialog('export'))}
        onSave={() => yaml.guard(save.mutate)}
        onSubmit={() => whenReady(() => setDialog('submit'))}
        onRunWith={() => whenReady(() => setDialog('run-with'))}
      />
    </>
  )
  const wide = view === 'canvas' || view === 'yaml'

  return (
    <div className={classes.workspace} data-wide={wide || undefined}>
      <Page
        title={name}
        lead={wide && <BackLink href="/jobs">{common.jobs}</BackLink>}
        detail={detail}
        actions={actions}
      >
        <JobParametersContext value={parameters}>
          {view === 'wizard' && (
            <Wizard document={document} onChange={editor.edit} starter={starter} watermarks={watermarks} />
          )}
          {view === 'canvas' && (
            <Canvas editor={editor} latestRunId={latestRun?.id} starter={starter} watermarks={watermarks} />
          )}
          {view === 'script' && script && <ScriptEditor document={document} node={script} onChange={editor.edit} />}
          {view === 'yaml' && <YamlView document={document} onChange={editor.edit} draft={yaml} />}
        </JobParametersContext>
        <RunPanel runId={runs && (latestRun?.id ?? null)} open={panelOpen} onToggle={togglePanel} starter={starter} />
        {dialog === 'submit' && (
          <SubmitDialog editor={editor} nextVersion={(job.latestVersion ?? 0) + 1} onClose={close} />
        )}
        {dialog === 'run-with' && <RunWithDialog parameters={parameters} starter={starter} onClose={close} />}
        {(dialog === 'draft' || dialog === 'version') && (
          <HistoryDialog kind={dialog} editor={editor} onClose={close} />
        )}
        {dialog === 'export' && <ExportDialog document={document} name={name} onClose={close} />}
        <Comparison editor={editor} />
        {yaml.dialog}
        {problems.length > 0 && (
          <ProblemsDialog
            problems={problems}
            onOpen={view === 'canvas' ? (node) => setInUrl({ node }) : undefined}
            onClose={() => setProblems([])}
          />
        )}
      </Page>
    </div>
  )
}
