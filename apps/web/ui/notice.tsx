import type { Problem } from '@penstock/core'
import { IconAlertCircle, IconAlertTriangle, IconCircleCheck, IconInfoCircle } from '@tabler/icons-react'
import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import classes from './notice.module.css'

const ICONS = { accent: IconInfoCircle, good: IconCircleCheck, warn: IconAlertTriangle, bad: IconAlertCircle }

interface NoticeProps {
  readonly tone: keyof typeof ICONS
  readonly action?: ReactNode
  readonly children: ReactNode
}

export function Notice({ tone, action, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone]
  return (
    <div role={tone === 'bad' ? 'alert' : 'status'} className={classes.notice} style={{ '--tone': `var(--${tone})` }}>
      <Icon size={16} aria-hidden />
      <div className={classes.body}>{children}</div>
      {action}
    </div>
  )
}

interface ProblemNoticeProps {
  readonly problem: Problem
  /** What it is about, where the message does not say. */
  readonly subject?: string
  readonly action?: ReactNode
}

/** The cause, then the remedy. */
export function ProblemNotice({ problem, subject, action }: ProblemNoticeProps): ReactNode {
  const { locale } = useLocale()
  return (
    <Notice tone="bad" action={action}>
      <Text inherit fw={500}>
        {subject}
        {problem.message[locale]}
      </Text>
      {problem.remedy && <Text inherit>{problem.remedy[locale]}</Text>}
    </Notice>
  )
}
