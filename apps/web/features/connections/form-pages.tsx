'use client'

import { useParams, useRouter } from 'next/navigation'
import type { ReactNode } from 'react'
import type { SavedConnection } from '@penstock/studio/contract'
import { useConnection } from '@/data/studio.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { BackLink } from '@/ui/back-link.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { Page, PageBody } from '@/ui/page.tsx'
import { ConnectionForm } from './connection-form.tsx'
import { connectionMessages } from './messages.ts'

function FormPage({ saved }: { saved?: SavedConnection }): ReactNode {
  const t = useMessages(connectionMessages)
  const common = useMessages(commonMessages)
  const router = useRouter()
  return (
    <Page
      title={saved ? t.editNamed(saved.name) : t.newConnection}
      lead={<BackLink href="/connections">{common.connections}</BackLink>}
    >
      <PageBody width={680}>
        <ConnectionForm
          saved={saved}
          onSaved={({ id }) => router.push(`/connections/${id}`)}
          onCancel={() => router.push('/connections')}
        />
      </PageBody>
    </Page>
  )
}

export function NewConnectionPage(): ReactNode {
  return <FormPage />
}

export function EditConnectionPage(): ReactNode {
  const { id } = useParams<{ id: string }>()
  return <Loaded query={useConnection(id)}>{(saved) => <FormPage saved={saved} />}</Loaded>
}
