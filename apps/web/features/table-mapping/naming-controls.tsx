import { Group, Select, Text, TextInput } from '@mantine/core'
import type { Naming } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { tableMappingMessages } from './messages.ts'

const CASES = ['keep', 'lower', 'upper'] as const

export function NamingControls({
  naming,
  onChange,
}: {
  naming: Naming
  onChange: (naming: Naming) => void
}): ReactNode {
  const t = useMessages(tableMappingMessages)
  return (
    <Group role="group" aria-label={t.targetNames} gap={6} wrap="nowrap" ml="auto">
      <Text size="xs" c="dimmed" flex="none" mr={2}>
        {t.targetNames}
      </Text>
      {(['prefix', 'suffix'] as const).map((part) => (
        <TextInput
          key={part}
          size="xs"
          w={96}
          aria-label={t[part]}
          placeholder={t[part]}
          maxLength={64}
          spellCheck={false}
          value={naming[part]}
          onChange={(event) => onChange({ ...naming, [part]: event.currentTarget.value })}
        />
      ))}
      <Select
        size="xs"
        w={128}
        aria-label={t.letterCase}
        data={CASES.map((value) => ({ value, label: t[value] }))}
        value={naming.case}
        allowDeselect={false}
        withCheckIcon={false}
        onChange={(next) => next && onChange({ ...naming, case: next })}
      />
    </Group>
  )
}
