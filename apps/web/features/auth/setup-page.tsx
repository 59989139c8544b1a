'use client'

import { Button, Stack, TextInput } from '@mantine/core'
import Link from 'next/link'
import { useSearchParams } from 'next/navigation'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { useSession } from '@/data/studio.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { RequestForm } from '@/ui/request-form.tsx'
import { AuthCard } from './auth-card.tsx'
import { authMessages } from './messages.ts'
import { NewPasswordInput } from './new-password-input.tsx'

function AdministratorForm({ token }: { token: string }): ReactNode {
  const t = useMessages(authMessages)
  async function setUp(field: (name: string) => string): Promise<void> {
    await api.setUp({ body: { token, name: field('name'), email: field('email'), password: field('password') } })
    location.replace('/')
  }
  return (
    <RequestForm submitLabel={t.createAdministrator} send={setUp}>
      <TextInput
        name="name"
        label={t.yourName}
        autoComplete="name"
        maxLength={200}
        required
        withAsterisk={false}
        autoFocus
      />
      <TextInput name="email" type="email" label={t.email} autoComplete="username" required withAsterisk={false} />
      <NewPasswordInput name="password" label={t.password} />
    </RequestForm>
  )
}

export function SetupPage(): ReactNode {
  const t = useMessages(authMessages)
  const session = useSession()
  const token = useSearchParams().get('token')
  return (
    <AuthCard title={t.setupTitle} help={token && session.data?.needsSetup ? t.setupHelp : undefined}>
      <Loaded query={session}>
        {({ needsSetup }) => {
          if (needsSetup)
            return token ? <AdministratorForm token={token} /> : <Notice tone="accent">{t.needsSetup}</Notice>
          return (
            <Stack gap="sm">
              <Notice tone="accent">{t.alreadySetUp}</Notice>
              <Button component={Link} href="/sign-in" h={32}>
                {t.signIn}
              </Button>
            </Stack>
          )
        }}
      </Loaded>
    </AuthCard>
  )
}
