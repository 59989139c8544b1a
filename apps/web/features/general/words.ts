import { formatCount, type JobSettings, type Locale } from '@penstock/core'
import { formatBytes, formatDuration } from '@/i18n/format.ts'
import { generalMessages as words } from './messages.ts'

/** Labels and values of the general settings that a job sets. */
export function generalFacts(settings: JobSettings, locale: Locale): [label: string, value: string][] {
  const { priority, workerGroup, deployment, retry, timeout, rateLimit } = settings
  const facts = [
    [words.priority, priority && words[priority][locale]],
    [words.workerGroup, workerGroup],
    [words.deployment, deployment && words[deployment][locale]],
    [words.retryTimes, retry && String(retry.times)],
    [words.retryInterval, retry && formatDuration(retry.intervalSeconds, locale)],
    [words.timeout, timeout && formatDuration(timeout.seconds, locale)],
    [words.timeoutAction, timeout && words[timeout.action][locale]],
    [words.rowsPerSecond, rateLimit?.rowsPerSecond && formatCount(rateLimit.rowsPerSecond)],
    [words.bytesPerSecond, rateLimit?.bytesPerSecond && formatBytes(rateLimit.bytesPerSecond)],
  ] as const
  return facts.flatMap(([label, value]) => (value ? [[label[locale], value]] : []))
}
