import { Button, Group, Text } from '@mantine/core'
import type { ScheduledJob } from '@penstock/studio/contract'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR, toastDone } from '@/data/query-client.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { PageBody } from '@/ui/page.tsx'
import { Tag } from '@/ui/tag.tsx'
import { FiringsCard } from './firings-card.tsx'
import { scheduleFormMessages } from './messages.ts'
import { draftOf, faultsOf, settingsOf, type ScheduleDraft } from './schedule-draft.ts'
import { ScheduleFields } from './schedule-fields.tsx'
import { noteSchedule } from './schedule-queries.ts'
import classes from './scheduler.module.css'

function RemoveDialog({
  job,
  onRemoved,
  onClose,
}: {
  job: ScheduledJob
  onRemoved: () => void
  onClose: () => void
}): ReactNode {
  const t = useMessages(scheduleFormMessages)
  const queries = useQueryClient()
  const remove = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () => api.deleteSchedule({ params: { id: job.jobId } }),
    onSuccess: async () => {
      await noteSchedule(queries, { ...job, schedule: null })
      onRemoved()
      onClose()
    },
  })
  return (
    <FormDialog
      title={t.remove}
      submitLabel={t.remove}
      danger
      request={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <Text>{t.removeHelp(job.jobName)}</Text>
    </FormDialog>
  )
}

interface ScheduleFormProps {
  readonly job: ScheduledJob
  readonly jobZone: string
  /** Laid over the saved schedule, so what another person saves shows in the fields that were left alone. */
  readonly edits: Partial<ScheduleDraft>
  readonly onEdits: (edits: Partial<ScheduleDraft>) => void
}

export function ScheduleForm({ job, jobZone, edits, onEdits }: ScheduleFormProps): ReactNode {
  const t = useMessages(scheduleFormMessages)
  const common = useMessages(commonMessages)
  const queries = useQueryClient()
  const [removing, setRemoving] = useState(false)
  const saved = draftOf(job.schedule, jobZone)
  const draft = { ...saved, ...edits }
  const faults = faultsOf(draft)
  const dirty = JSON.stringify(draft) !== JSON.stringify(saved)
  const isNew = job.schedule === null
  const save = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: (enabled: true | undefined) =>
      api.saveSchedule({ params: { id: job.jobId }, body: { ...settingsOf(draft), enabled } }),
    onSuccess: async (changed) => {
      await noteSchedule(queries, changed)
      onEdits({})
      toastDone(t.saved)
    },
  })
  function edit(next: Partial<ScheduleDraft>): void {
    if (save.isError) save.reset()
    onEdits(next)
  }
  const isOn = job.schedule?.enabled === true

  return (
    <div className={layout.column}>
      <PageBody width={1140}>
        <div className={classes.editor}>
          <ScheduleFields
            job={job}
            draft={draft}
            faults={faults}
            change={(changes) => edit({ ...edits, ...changes })}
          />
          <aside className={classes.summary}>
            {faults ? <Text c="dimmed">{t.mendFirst}</Text> : <FiringsCard draft={draft} />}
            {!isOn && !faults && (
              <Text size="xs" c="var(--warn)" mt={4}>
                {t.whileOff}
              </Text>
            )}
          </aside>
        </div>
      </PageBody>
      <footer className={classes.saveBar}>
        <ErrorNotice error={save.error} />
        <Group gap={8} justify="flex-end">
          {!isNew && (
            <Button variant="subtle" color="gray" mr="auto" onClick={() => setRemoving(true)}>
              {t.remove}
            </Button>
          )}
          {dirty && (
            <>
              <Tag tone="warn">{t.unsaved}</Tag>
              <Button variant="subtle" color="gray" onClick={() => edit({})}>
                {t.discard}
              </Button>
            </>
          )}
          <Button
            variant={isOn ? undefined : 'default'}
            disabled={Boolean(faults) || !(dirty || isNew) || save.isPending}
            loading={save.isPending && !save.variables}
            onClick={() => save.mutate(undefined)}
          >
            {common.save}
          </Button>
          {!isOn && (
            <Button
              disabled={Boolean(faults) || save.isPending}
              loading={save.isPending && save.variables}
              onClick={() => save.mutate(true)}
            >
              {t.saveAndSwitchOn}
            </Button>
          )}
        </Group>
      </footer>
      {removing && <RemoveDialog job={job} onRemoved={() => edit({})} onClose={() => setRemoving(false)} />}
    </div>
  )
}
