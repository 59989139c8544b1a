import { Button, Divider, Group, NumberInput, Text, TextInput } from '@mantine/core'
import { MAX_RETENTION_DAYS, type Input, type StudioSettings as Settings } from '@penstock/studio/contract'
import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR, toastDone } from '@/data/query-client.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { ErrorNotice, Loaded } from '@/ui/loaded.tsx'
import { Section } from '@/ui/section.tsx'
import { settingsMessages } from './messages.ts'

interface SavingProps {
  readonly label: string
  /** Undefined until something has changed. */
  readonly body: Input<'updateSettings'>['body']
  readonly children: ReactNode
}

function Saving({ label, body, children }: SavingProps): ReactNode {
  const t = useMessages(settingsMessages)
  const queries = useQueryClient()
  const save = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () => api.updateSettings({ body }),
    onSuccess: (settings) => {
      queries.setQueryData(['settings'], settings)
      toastDone(t.saved)
    },
  })
  return (
    <>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          save.mutate()
        }}
      >
        <Group align="flex-end" gap="sm" wrap="nowrap">
          {children}
          <Button type="submit" variant="default" flex="none" disabled={!body} loading={save.isPending}>
            {label}
          </Button>
        </Group>
      </form>
      <ErrorNotice error={save.error} />
    </>
  )
}

function Forms({ saved }: { saved: Settings }): ReactNode {
  const t = useMessages(settingsMessages)
  const [retention, setRetention] = useState(saved.retention)
  const [studioUrl, setStudioUrl] = useState(saved.studioUrl ?? location.origin)
  const kinds = ['runs', 'logs', 'rejectedRows'] as const
  const isChanged = kinds.some((kind) => retention[kind] !== saved.retention[kind])
  return (
    <>
      <Section title={t.retention} description={t.retentionHelp}>
        <Saving label={t.saveRetention} body={isChanged ? { retention } : undefined}>
          {kinds.map((kind) => (
            <NumberInput
              key={kind}
              label={t[kind]}
              placeholder={t.forEver}
              rightSection={
                <Text size="xs" c="dimmed">
                  {t.days}
                </Text>
              }
              rightSectionWidth={44}
              min={1}
              max={MAX_RETENTION_DAYS}
              allowDecimal={false}
              allowNegative={false}
              clampBehavior="none"
              value={retention[kind] ?? ''}
              onChange={(days) => setRetention({ ...retention, [kind]: days === '' ? null : Number(days) })}
            />
          ))}
        </Saving>
      </Section>
      <Divider color="var(--line)" />
      <Section title={t.studioUrl} description={t.studioUrlHelp}>
        <Saving label={t.saveStudioUrl} body={studioUrl === saved.studioUrl ? undefined : { studioUrl }}>
          <TextInput
            flex={1}
            aria-label={t.studioUrl}
            value={studioUrl}
            onChange={(event) => setStudioUrl(event.currentTarget.value)}
          />
        </Saving>
      </Section>
    </>
  )
}

/** What holds for the whole studio, unlike the language and the theme. */
export function StudioSettings(): ReactNode {
  const query = useQuery({ queryKey: ['settings'], queryFn: () => api.getSettings(), gcTime: 0 })
  return <Loaded query={query}>{(saved) => <Forms saved={saved} />}</Loaded>
}
