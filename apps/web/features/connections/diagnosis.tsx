import { Text } from '@mantine/core'
import type { Manifest, Probe } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { connectionMessages } from './messages.ts'

interface DiagnosisProps {
  readonly manifest: Manifest
  readonly probe: Probe | undefined
  readonly error: Error | null
}

/** The outcome of a connection test. */
export function Diagnosis({ manifest, probe, error }: DiagnosisProps): ReactNode {
  const t = useMessages(connectionMessages)
  if (!probe) return <ErrorNotice error={error} />
  const encryption = probe.verified ? t.verified : t.encrypted
  return (
    <Notice tone="good">
      <Text fw={500}>{t.connected(probe.server)}</Text>
      <Text>
        {t.probeDetail(probe.user, Math.round(probe.milliseconds))}{' '}
        {!manifest.localFolder && (probe.encrypted ? encryption : t.notEncrypted)}
      </Text>
      {manifest.sink?.messages?.show && <Text>{t.nothingPosted}</Text>}
    </Notice>
  )
}
