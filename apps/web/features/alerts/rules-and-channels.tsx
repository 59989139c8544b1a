import { Button, Stack, Text } from '@mantine/core'
import type { AlertChannel, AlertRule } from '@penstock/studio/contract'
import { IconBell, IconPencil, IconTrash } from '@tabler/icons-react'
import { useMutation } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR, toastDone } from '@/data/query-client.tsx'
import { filterMessages, runMessages } from '@/features/runs/messages.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { FormDialog } from '@/ui/dialog.tsx'
import { Empty } from '@/ui/empty.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { Tag } from '@/ui/tag.tsx'
import { ChannelDialog } from './channel-dialog.tsx'
import { alertsMessages, eventMessages } from './messages.ts'
import { RuleDialog } from './rule-dialog.tsx'
import { useAlertChange } from './use-alert-change.ts'

interface Removal {
  readonly title: string
  readonly help: string
  readonly remove: () => Promise<unknown>
}

type Opened = { readonly channel: AlertChannel | undefined } | { readonly rule: Partial<AlertRule> } | Removal

function DeleteDialog({ title, help, remove, onClose }: Removal & { onClose: () => void }): ReactNode {
  const common = useMessages(commonMessages)
  const request = useAlertChange(remove, onClose)
  return (
    <FormDialog
      title={title}
      submitLabel={common.delete}
      danger
      request={request}
      onClose={onClose}
      onSubmit={() => request.mutate()}
    >
      <Text>{help}</Text>
    </FormDialog>
  )
}

export function RulesAndChannels({ channels, rules }: { channels: AlertChannel[]; rules: AlertRule[] }): ReactNode {
  const t = useMessages(alertsMessages)
  const names = useMessages(eventMessages)
  const [{ allJobs }, { job }] = [useMessages(filterMessages), useMessages(runMessages)]
  const common = useMessages(commonMessages)
  const [opened, open] = useState<Opened>()
  const close = (): void => open(undefined)
  const test = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: ({ id }: AlertChannel) => api.testAlertChannel({ params: { id } }),
    onSuccess: (_, { name }) => toastDone(t.testSent(name)),
  })

  const editOrDelete = (name: string, edit: Opened, help: string, remove: Removal['remove']): ReactNode => (
    <>
      <IconButton icon={IconPencil} label={t.editOne(name)} onClick={() => open(edit)} />
      <IconButton
        icon={IconTrash}
        label={t.deleteOne(name)}
        onClick={() => open({ title: t.deleteOne(name), help, remove })}
      />
    </>
  )
  const channelColumns: Column<AlertChannel>[] = [
    { title: common.name, width: '1fr', cell: ({ name }) => <Clipped>{name}</Clipped> },
    { title: t.kind, width: 150, cell: ({ target }) => t[target.kind] },
    {
      title: t.sendsTo,
      width: '2fr',
      cell: ({ target, server }) => <Clipped dimmed>{target.kind === 'email' ? target.to.join(', ') : server}</Clipped>,
    },
    {
      title: t.actions,
      heading: null,
      width: 180,
      align: 'end',
      cell: (channel) => (
        <>
          <Button
            variant="default"
            size="compact-sm"
            loading={test.isPending && test.variables.id === channel.id}
            onClick={() => test.mutate(channel)}
          >
            {t.sendTest}
          </Button>
          {editOrDelete(channel.name, { channel }, t.deleteChannelHelp, () =>
            api.deleteAlertChannel({ params: { id: channel.id } }),
          )}
        </>
      ),
    },
  ]
  const ruleColumns: Column<AlertRule>[] = [
    { title: job, width: '1fr', cell: ({ jobName }) => <Clipped>{jobName ?? allJobs}</Clipped> },
    { title: t.channel, width: 150, cell: ({ channelName }) => <Clipped>{channelName}</Clipped> },
    {
      title: t.events,
      width: '2fr',
      cell: ({ events, deadline }) =>
        events.map((event) => (
          <Tag key={event} title={event === 'late' ? deadline?.timeZone : undefined}>
            {event === 'late' && deadline ? t.by(deadline.time) : names[event]}
          </Tag>
        )),
    },
    {
      title: t.actions,
      heading: null,
      width: 180,
      align: 'end',
      cell: (rule) =>
        editOrDelete(t.ruleOf(rule.jobName ?? allJobs, rule.channelName), { rule }, t.deleteRuleHelp, () =>
          api.deleteAlertRule({ params: { id: rule.id } }),
        ),
    },
  ]
  const newChannel = (variant?: 'default'): ReactNode => (
    <Button variant={variant} onClick={() => open({ channel: undefined })}>
      {t.newChannel}
    </Button>
  )
  return (
    <>
      {channels.length === 0 ? (
        <Empty icon={IconBell} title={t.noChannels} description={t.noChannelsHelp}>
          {newChannel()}
        </Empty>
      ) : (
        <PageBody>
          <Stack gap={24}>
            <Section title={t.channels} description={t.channelsHelp} action={newChannel('default')}>
              <div className={layout.card}>
                <DataTable label={t.channels} rows={channels} columns={channelColumns} keyOf={({ id }) => id} />
              </div>
              <ErrorNotice error={test.error} />
            </Section>
            <Section
              title={t.rules}
              description={t.rulesHelp}
              action={<Button onClick={() => open({ rule: {} })}>{t.newRule}</Button>}
            >
              {rules.length === 0 ? (
                <Notice tone="warn">{t.noRules}</Notice>
              ) : (
                <div className={layout.card}>
                  <DataTable label={t.rules} rows={rules} columns={ruleColumns} keyOf={({ id }) => id} />
                </div>
              )}
            </Section>
          </Stack>
        </PageBody>
      )}
      {opened && 'channel' in opened && (
        <ChannelDialog
          channel={opened.channel}
          // A new channel is of no use without a rule.
          onSaved={({ id }) => {
            test.reset()
            open(opened.channel ? undefined : { rule: { channelId: id } })
          }}
          onClose={close}
        />
      )}
      {opened && 'rule' in opened && <RuleDialog rule={opened.rule} channels={channels} onClose={close} />}
      {opened && 'remove' in opened && <DeleteDialog {...opened} onClose={close} />}
    </>
  )
}
