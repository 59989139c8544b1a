import type { Manifest } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { connectionMessages } from './messages.ts'

/** Most titles are a product's name, and the same in all languages. */
export function ConnectorTitle({ manifest }: { manifest: Manifest }): ReactNode {
  const t = useMessages(connectionMessages)
  if (manifest.id === 'wecom' || manifest.id === 'generator') return t[manifest.id]
  return manifest.localFolder ? t.localFiles : manifest.title
}
