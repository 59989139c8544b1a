import { Text } from '@mantine/core'
import { problemText } from '@penstock/core'
import type { ReactNode } from 'react'
import { useJobParameters, type Filled, type SqlRules } from '@/data/job-parameters.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { parameterMessages } from './messages.ts'

/** What a text becomes, or why it cannot be filled. */
export function FilledText({ filled, lead, lines = 2 }: { filled: Filled; lead?: string; lines?: number }): ReactNode {
  const { locale } = useLocale()
  const text = filled.problem ? problemText(filled.problem, locale) : filled.text
  return (
    <Text span size="xs" lineClamp={lines} title={text} style={{ overflowWrap: 'anywhere' }}>
      {lead && !filled.problem && (
        <Text span inherit c="dimmed">
          {lead}{' '}
        </Text>
      )}
      <Text
        span
        inherit
        c={filled.problem ? 'var(--bad)' : 'var(--accent)'}
        ff={filled.problem ? undefined : 'monospace'}
      >
        {text}
      </Text>
    </Text>
  )
}

/** For an input's description: what its text becomes now. Undefined where it uses no parameter. */
export function useFilledNote(text: string | undefined, rules?: SqlRules): ReactNode {
  const t = useMessages(parameterMessages)
  const parameters = useJobParameters()
  const filled = text && /\$[{[]/.test(text) ? parameters?.preview(text, rules) : undefined
  if (!filled || (!filled.problem && filled.text === text)) return undefined
  return <FilledText filled={filled} lead={t.now} />
}
