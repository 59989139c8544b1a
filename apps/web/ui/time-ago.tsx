import { useEffect, useState, type ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { formatAgo, formatDateTime } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'

/** The time now, kept fresh. */
export function useNow(everyMilliseconds: number): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMilliseconds)
    return () => clearInterval(timer)
  }, [everyMilliseconds])
  return now
}

export function TimeAgo({ time }: { time: string }): ReactNode {
  const { locale } = useLocale()
  const common = useMessages(commonMessages)
  const seconds = (useNow(5_000) - Date.parse(time)) / 1_000
  return (
    <time dateTime={time} title={formatDateTime(time, locale)} style={{ whiteSpace: 'nowrap' }}>
      {seconds < 5 ? common.justNow : formatAgo(seconds, locale)}
    </time>
  )
}
