'use client'

import { PasswordInput, TextInput } from '@mantine/core'
import { useRouter, useSearchParams } from 'next/navigation'
import { useEffect, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { useSession } from '@/data/studio.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { RequestForm } from '@/ui/request-form.tsx'
import { AuthCard } from './auth-card.tsx'
import { authMessages } from './messages.ts'

/** `next` comes from the address, so it may lead only to a page of this studio. */
function pageAfterSignIn(next: string | null): string {
  const url = URL.parse(next ?? '/', location.origin)
  return url?.origin === location.origin ? url.href : '/'
}

export function SignInPage(): ReactNode {
  const t = useMessages(authMessages)
  const session = useSession()
  const router = useRouter()
  const next = useSearchParams().get('next')
  const signedIn = Boolean(session.data?.user)
  useEffect(() => {
    if (signedIn) router.replace(pageAfterSignIn(next))
  }, [signedIn, next, router])

  async function signIn(field: (name: string) => string): Promise<void> {
    await api.signIn({ body: { email: field('email'), password: field('password') } })
    await session.refetch()
  }

  return (
    <AuthCard title={t.signInTitle}>
      <Loaded query={session}>
        {({ needsSetup }) =>
          needsSetup ? (
            <Notice tone="accent">{t.needsSetup}</Notice>
          ) : (
            <RequestForm submitLabel={t.signIn} send={signIn}>
              <TextInput
                name="email"
                type="email"
                label={t.email}
                autoComplete="username"
                required
                withAsterisk={false}
                autoFocus
              />
              <PasswordInput
                name="password"
                label={t.password}
                autoComplete="current-password"
                required
                withAsterisk={false}
              />
            </RequestForm>
          )
        }
      </Loaded>
    </AuthCard>
  )
}
