import type { Manifest } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { connectionMessages } from './messages.ts'

/** Every title but that of local files is a product's name, and the same in all languages. */
export function ConnectorTitle({ manifest }: { manifest: Manifest }): ReactNode {
  const t = useMessages(connectionMessages)
  return manifest.localFolder ? t.localFiles : manifest.title
}
