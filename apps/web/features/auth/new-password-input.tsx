import { PasswordInput } from '@mantine/core'
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { authMessages } from './messages.ts'

export function NewPasswordInput({ name, label }: { name: string; label: string }): ReactNode {
  const t = useMessages(authMessages)
  return (
    <PasswordInput
      name={name}
      label={label}
      description={t.passwordRule}
      autoComplete="new-password"
      minLength={MIN_PASSWORD_LENGTH}
      maxLength={MAX_PASSWORD_LENGTH}
      required
      withAsterisk={false}
    />
  )
}
