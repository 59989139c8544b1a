import { Select, type SelectProps } from '@mantine/core'
import { useMemo, type ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'

interface TimeZoneSelectProps extends Pick<SelectProps, 'label' | 'description' | 'styles'> {
  readonly value: string
  readonly onChange: (zone: string) => void
}

export function TimeZoneSelect({ value, onChange, ...rest }: TimeZoneSelectProps): ReactNode {
  const common = useMessages(commonMessages)
  const zones = useMemo(() => [...new Set([value, 'UTC', ...Intl.supportedValuesOf('timeZone')])], [value])
  return (
    <Select
      {...rest}
      data={zones}
      value={value}
      onChange={(zone) => zone && onChange(zone)}
      onFocus={(event) => event.currentTarget.select()}
      searchable
      allowDeselect={false}
      nothingFoundMessage={common.noMatch}
    />
  )
}
