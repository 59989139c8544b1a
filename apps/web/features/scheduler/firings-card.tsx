import { Stack, Text, Title } from '@mantine/core'
import { describeCron, parseCron } from '@penstock/core/schedule'
import { useMemo, type ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Notice } from '@/ui/notice.tsx'
import { useNow } from '@/ui/time-ago.tsx'
import { scheduleFormMessages } from './messages.ts'
import { firingsOf, settingsOf, type ScheduleDraft } from './schedule-draft.ts'
import classes from './scheduler.module.css'
import { formatDay, formatInZone, formatUntil } from './time-words.ts'

const SHOWN = 5

/** What a sound draft means, in words and as its next firings. */
export function FiringsCard({ draft }: { draft: ScheduleDraft }): ReactNode {
  const t = useMessages(scheduleFormMessages)
  const { locale } = useLocale()
  const now = useNow(1_000)
  const firings = useMemo(() => firingsOf(settingsOf(draft), now, SHOWN), [draft, now])
  const { cron, timeZone } = draft
  return (
    <Stack gap={10}>
      <Text role="status" fz="md" fw={600}>
        {cron === null ? t.followsUpstream : describeCron(parseCron(cron))[locale]}
      </Text>
      {cron !== null && firings.length === 0 && <Notice tone="warn">{t.noFirings}</Notice>}
      {firings.length > 0 && (
        <div>
          <Title order={3} c="dimmed" fw={500}>
            {t.nextFirings}
          </Title>
          <ol aria-label={t.nextFirings} className={classes.firings}>
            {firings.map((time) => (
              <li key={time}>
                <span>{formatDay(time, timeZone, locale)}</span> <b>{formatInZone(time, timeZone).slice(11)}</b>{' '}
                <small>{formatUntil(time, now, locale)}</small>
              </li>
            ))}
          </ol>
          <Text size="xs" c="dimmed">
            {t.inZone(timeZone)}
          </Text>
        </div>
      )}
    </Stack>
  )
}
