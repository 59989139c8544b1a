import { NumberInput, Select, Stack } from '@mantine/core'
import { MAX_PARALLELISM, type JobSettings } from '@penstock/core'
import { useMemo, type ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { PageBody } from '@/ui/page.tsx'
import { wizardMessages } from './messages.ts'

const MAX_ERROR_LIMIT = 1_000_000
const WHOLE_NUMBER = { allowDecimal: false, allowNegative: false, clampBehavior: 'strict' } as const
const SHORT_INPUT = { wrapper: { maxWidth: 260 } }

export function GeneralStep({
  settings,
  onChange,
}: {
  settings: JobSettings
  onChange: (settings: JobSettings) => void
}): ReactNode {
  const t = useMessages(wizardMessages)
  const common = useMessages(commonMessages)
  const zones = useMemo(
    () => [...new Set([settings.timeZone, 'UTC', ...Intl.supportedValuesOf('timeZone')])],
    [settings.timeZone],
  )
  return (
    <PageBody>
      <Stack gap={20}>
        <NumberInput
          {...WHOLE_NUMBER}
          styles={SHORT_INPUT}
          label={t.parallelism}
          description={t.parallelismHelp}
          placeholder={t.automatic}
          min={1}
          max={MAX_PARALLELISM}
          value={settings.parallelism ?? ''}
          onChange={(tasks) => onChange({ ...settings, parallelism: Number(tasks) || undefined })}
        />
        <Select
          styles={SHORT_INPUT}
          label={t.timeZone}
          description={t.timeZoneHelp}
          data={zones}
          value={settings.timeZone}
          onChange={(timeZone) => timeZone && onChange({ ...settings, timeZone })}
          onFocus={(event) => event.currentTarget.select()}
          searchable
          allowDeselect={false}
          nothingFoundMessage={common.noMatch}
        />
        <NumberInput
          {...WHOLE_NUMBER}
          styles={SHORT_INPUT}
          label={t.errorLimit}
          description={t.errorLimitHelp}
          placeholder="0"
          max={MAX_ERROR_LIMIT}
          value={settings.errorLimit.rows || ''}
          onChange={(rows) => onChange({ ...settings, errorLimit: { ...settings.errorLimit, rows: Number(rows) } })}
        />
      </Stack>
    </PageBody>
  )
}
