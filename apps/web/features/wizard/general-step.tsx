import { Checkbox, Group, NumberInput, Stack, Switch } from '@mantine/core'
import { MAX_PARALLELISM, type JobSettings, type Parameter } from '@penstock/core'
import type { ReactNode } from 'react'
import { useJobParameters } from '@/data/job-parameters.ts'
import { RunSettings } from '@/features/general/run-settings.tsx'
import { ParametersSection } from '@/features/parameters/parameters-section.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { WHOLE_NUMBER } from '@/ui/number-inputs.ts'
import { PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { TimeZoneSelect } from '@/ui/time-zone-select.tsx'
import { useTyped } from '@/ui/use-typed.ts'
import { wizardMessages } from './messages.ts'

const MAX_ERROR_LIMIT = 1_000_000
const MAX_VERIFY_EVERY = 100_000

interface SettingsProps {
  readonly settings: JobSettings
  readonly onChange: (settings: JobSettings) => void
}

/** Without the stray digits that scaling a binary fraction leaves. */
const tidy = (value: number): number => Number(value.toPrecision(12))

function ErrorLimit({ settings, onChange }: SettingsProps): ReactNode {
  const t = useMessages(wizardMessages)
  const { errorLimit } = settings
  const percent = useTyped<number | string>(errorLimit.ratio ? tidy(errorLimit.ratio * 100) : '', (typed) =>
    onChange({ ...settings, errorLimit: { ...errorLimit, ratio: tidy(Number(typed) / 100) || undefined } }),
  )
  return (
    <Section title={t.errorLimit} description={t.errorLimitHelp}>
      <Group gap="sm">
        <NumberInput
          {...WHOLE_NUMBER}
          w={200}
          label={t.limitRows}
          placeholder="0"
          max={MAX_ERROR_LIMIT}
          value={errorLimit.rows || ''}
          onChange={(rows) => onChange({ ...settings, errorLimit: { ...errorLimit, rows: Number(rows) } })}
        />
        <NumberInput
          {...percent}
          w={200}
          label={t.limitRatio}
          placeholder="0"
          max={100}
          clampBehavior="strict"
          allowNegative={false}
          decimalScale={6}
        />
      </Group>
    </Section>
  )
}

function AutomaticVerify({ settings, onChange }: SettingsProps): ReactNode {
  const t = useMessages(wizardMessages)
  const { verify } = settings
  const setVerify = (changed: JobSettings['verify']): void => onChange({ ...settings, verify: changed })
  const every = useTyped<number | string>(verify?.every ?? 1, (typed) =>
    setVerify({ every: Number(typed) || 1, repair: verify?.repair ?? false }),
  )
  return (
    <Section title={t.autoVerify} description={t.autoVerifyHelp}>
      <Switch
        label={t.verifyAfterRuns}
        checked={verify !== undefined}
        onChange={(event) => setVerify(event.currentTarget.checked ? { every: 1, repair: false } : undefined)}
      />
      {verify && (
        <>
          <NumberInput
            {...WHOLE_NUMBER}
            {...every}
            styles={{ wrapper: { maxWidth: 200 } }}
            label={t.verifyEvery}
            description={t.verifyEveryHelp(verify.every)}
            min={1}
            max={MAX_VERIFY_EVERY}
          />
          <Checkbox
            mt={4}
            label={t.autoRepair}
            description={t.autoRepairHelp}
            checked={verify.repair}
            onChange={(event) => setVerify({ ...verify, repair: event.currentTarget.checked })}
          />
        </>
      )}
    </Section>
  )
}

interface GeneralStepProps extends SettingsProps {
  /** Set where the target cannot be read back. */
  readonly unverifiable?: boolean
  readonly onParameters: (parameters: Parameter[] | undefined) => void
}

export function GeneralStep({ settings, unverifiable, onChange, onParameters }: GeneralStepProps): ReactNode {
  const parameters = useJobParameters()
  const t = useMessages(wizardMessages)
  return (
    <PageBody>
      <Stack gap={24}>
        <RunSettings settings={settings} onChange={onChange}>
          <NumberInput
            {...WHOLE_NUMBER}
            label={t.parallelism}
            description={t.parallelismHelp}
            placeholder={t.automatic}
            min={1}
            max={MAX_PARALLELISM}
            value={settings.parallelism ?? ''}
            onChange={(tasks) => onChange({ ...settings, parallelism: Number(tasks) || undefined })}
          />
          <TimeZoneSelect
            label={t.timeZone}
            description={t.timeZoneHelp}
            value={settings.timeZone}
            onChange={(timeZone) => onChange({ ...settings, timeZone })}
          />
        </RunSettings>
        {parameters && <ParametersSection parameters={parameters} onChange={onParameters} />}
        <ErrorLimit settings={settings} onChange={onChange} />
        {(!unverifiable || settings.verify) && <AutomaticVerify settings={settings} onChange={onChange} />}
      </Stack>
    </PageBody>
  )
}
