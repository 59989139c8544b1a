import { Input, NumberInput, SimpleGrid, Stack } from '@mantine/core'
import {
  DEFAULT_PRIORITY,
  DEPLOYMENTS,
  MAX_RETRIES,
  MAX_RETRY_INTERVAL_SECONDS,
  MAX_TIMEOUT_SECONDS,
  PRIORITIES,
  TIMEOUT_ACTIONS,
  type JobSettings,
} from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { ChoiceSelect } from '@/ui/choice-select.tsx'
import { WHOLE_NUMBER } from '@/ui/number-inputs.ts'
import { Section } from '@/ui/section.tsx'
import { useTyped } from '@/ui/use-typed.ts'
import { DurationInput } from './duration-input.tsx'
import { generalMessages } from './messages.ts'
import { WorkerGroupInput } from './worker-group-input.tsx'

const MEBIBYTE = 2 ** 20
const MOST_ROWS = 1e9
const MOST_MEBIBYTES = 1e6

interface PartProps {
  readonly settings: JobSettings
  readonly change: (changes: Partial<JobSettings>) => void
}

// Retyping a number empties it for a moment, so these two remember what went with it.
function Retries({ settings: { retry }, change, help }: PartProps & { help: string }): ReactNode {
  const t = useMessages(generalMessages)
  const [last, setLast] = useState(60)
  const intervalSeconds = retry?.intervalSeconds ?? last
  function set(times: number, seconds: number): void {
    setLast(seconds)
    change({ retry: times > 0 ? { times, intervalSeconds: seconds } : undefined })
  }
  return (
    <Stack gap="xs">
      <NumberInput
        {...WHOLE_NUMBER}
        label={t.retryTimes}
        description={help}
        placeholder="0"
        max={MAX_RETRIES}
        value={retry?.times || ''}
        onChange={(times) => set(Number(times), intervalSeconds)}
      />
      {retry && (
        <DurationInput
          label={t.retryInterval}
          placeholder="0"
          most={MAX_RETRY_INTERVAL_SECONDS}
          value={intervalSeconds}
          onChange={(seconds) => set(retry.times, seconds)}
        />
      )}
    </Stack>
  )
}

function Timeout({ settings: { timeout }, change }: PartProps): ReactNode {
  const t = useMessages(generalMessages)
  const [last, setLast] = useState<(typeof TIMEOUT_ACTIONS)[number]>('warn')
  function set(seconds: number, action: typeof last): void {
    setLast(action)
    change({ timeout: seconds > 0 ? { seconds, action } : undefined })
  }
  return (
    <Stack gap="xs">
      <DurationInput
        label={t.timeout}
        description={t.timeoutHelp}
        placeholder={t.noLimit}
        most={MAX_TIMEOUT_SECONDS}
        value={timeout?.seconds ?? 0}
        onChange={(seconds) => set(seconds, timeout?.action ?? last)}
      />
      {timeout && (
        <ChoiceSelect
          label={t.timeoutAction}
          choices={TIMEOUT_ACTIONS}
          nameOf={(action) => t[action]}
          value={timeout.action}
          onChange={(action) => set(timeout.seconds, action)}
        />
      )}
    </Stack>
  )
}

function RateLimit({ settings: { rateLimit }, change }: PartProps): ReactNode {
  const t = useMessages(generalMessages)
  function set(changes: JobSettings['rateLimit']): void {
    const limits = { ...rateLimit, ...changes }
    change({ rateLimit: limits.rowsPerSecond || limits.bytesPerSecond ? limits : undefined })
  }
  const bytes = rateLimit?.bytesPerSecond
  const mebibytes = useTyped<number | string>(bytes ? Number((bytes / MEBIBYTE).toFixed(3)) : '', (typed) =>
    set({ bytesPerSecond: Math.round(Number(typed) * MEBIBYTE) || undefined }),
  )
  return (
    <div>
      <SimpleGrid cols={2} spacing={6}>
        <NumberInput
          {...WHOLE_NUMBER}
          label={t.rowsPerSecond}
          placeholder={t.noLimit}
          max={MOST_ROWS}
          value={rateLimit?.rowsPerSecond ?? ''}
          onChange={(rows) => set({ rowsPerSecond: Number(rows) || undefined })}
        />
        <NumberInput
          {...WHOLE_NUMBER}
          {...mebibytes}
          allowDecimal
          decimalScale={3}
          label={t.mebibytesPerSecond}
          placeholder={t.noLimit}
          max={MOST_MEBIBYTES}
        />
      </SimpleGrid>
      <Input.Description mt={5}>{t.rateHelp}</Input.Description>
    </div>
  )
}

interface RunSettingsProps {
  readonly settings: JobSettings
  /** A job that moves no rows has none to limit or to spread. */
  readonly movesRows?: boolean
  readonly onChange: (settings: JobSettings) => void
  /** More inputs for the first group. */
  readonly children?: ReactNode
}

/** How the studio runs a job. What is left at its default stays out of the document. */
export function RunSettings({ settings, movesRows = true, onChange, children }: RunSettingsProps): ReactNode {
  const t = useMessages(generalMessages)
  const change: PartProps['change'] = (changes) => onChange({ ...settings, ...changes })
  const deployment = settings.deployment ?? 'worker'
  return (
    <>
      <SimpleGrid cols={3} spacing="md">
        <ChoiceSelect
          label={t.priority}
          description={t.priorityHelp}
          choices={PRIORITIES}
          nameOf={(priority) => t[priority]}
          value={settings.priority ?? DEFAULT_PRIORITY}
          onChange={(priority) => change({ priority: priority === DEFAULT_PRIORITY ? undefined : priority })}
        />
        <WorkerGroupInput value={settings.workerGroup} onChange={(workerGroup) => change({ workerGroup })} />
        {movesRows && (
          <ChoiceSelect
            label={t.deployment}
            description={t[`${deployment}Help`]}
            choices={DEPLOYMENTS}
            nameOf={(mode) => t[mode]}
            value={deployment}
            onChange={(mode) => change({ deployment: mode === 'worker' ? undefined : mode })}
          />
        )}
        {children}
      </SimpleGrid>
      <Section title={t.limits}>
        <SimpleGrid cols={3} spacing="md">
          <Retries settings={settings} change={change} help={movesRows ? t.retryHelp : t.scriptRetryHelp} />
          <Timeout settings={settings} change={change} />
          {movesRows && <RateLimit settings={settings} change={change} />}
        </SimpleGrid>
      </Section>
    </>
  )
}
