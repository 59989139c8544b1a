import { ActionIcon, Menu, Text } from '@mantine/core'
import { BUILT_IN_PARAMETERS } from '@penstock/core'
import { IconVariable } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { JobParameters } from '@/data/job-parameters.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { parameterMessages } from './messages.ts'

const TIMES = [
  ['today', '$[yyyyMMdd]'],
  ['yesterday', '$[yyyyMMdd-1]'],
  ['yesterday', '$[yyyy-MM-dd-1]'],
  ['weekAgo', '$[yyyyMMdd-7]'],
  ['lastHour', '$[yyyyMMddHH-1/24]'],
  ['lastMonth', '$[add_months(yyyyMM,-1)]'],
  ['monthStart', '$[month_first_day(yyyy-MM-dd,0)]'],
  ['rightNow', '$[yyyy-MM-dd HH:mm:ss]'],
] as const

interface ExpressionMenuProps {
  readonly parameters: JobParameters
  readonly onInsert: (expression: string) => void
}

/** The job's parameters, common times and the built-in parameters, each with what it becomes. */
export function ExpressionMenu({ parameters, onInsert }: ExpressionMenuProps): ReactNode {
  const t = useMessages(parameterMessages)
  function item(expression: string, meaning?: string): ReactNode {
    const filled = parameters.preview(expression)
    const value = (
      <Text span size="xs" c="dimmed" maw={150} truncate>
        {!filled.problem && filled.text}
      </Text>
    )
    return (
      <Menu.Item key={expression} rightSection={value} py={4} onClick={() => onInsert(expression)}>
        <Text span size="xs" ff="monospace">
          {expression}
        </Text>
        <Text span size="xs" c="dimmed" ml={8}>
          {meaning}
        </Text>
      </Menu.Item>
    )
  }
  return (
    <Menu position="bottom-end" width={500} returnFocus={false}>
      <Menu.Target>
        <ActionIcon size="sm" aria-label={t.insert} title={t.insert}>
          <IconVariable size={15} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown mah={300} style={{ overflowY: 'auto' }}>
        {parameters.declared.length > 0 && <Menu.Label>{t.localParameters}</Menu.Label>}
        {parameters.declared.map(({ name }) => item(`\${${name}}`))}
        <Menu.Label>{t.times}</Menu.Label>
        {TIMES.map(([meaning, expression]) => item(expression, t[meaning]))}
        <Menu.Label>{t.builtIn}</Menu.Label>
        {BUILT_IN_PARAMETERS.map((name) => item(`\${${name}}`))}
      </Menu.Dropdown>
    </Menu>
  )
}
