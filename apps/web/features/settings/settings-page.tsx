'use client'

import {
  Box,
  Divider,
  PasswordInput,
  SegmentedControl,
  Stack,
  useMantineColorScheme,
  type MantineColorScheme,
} from '@mantine/core'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { toastDone } from '@/data/query-client.tsx'
import { NewPasswordInput } from '@/features/auth/new-password-input.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { LanguageSwitch } from '@/ui/language-switch.tsx'
import { Page, PageBody } from '@/ui/page.tsx'
import { RequestForm } from '@/ui/request-form.tsx'
import { Section } from '@/ui/section.tsx'
import { settingsMessages } from './messages.ts'
import { StudioSettings } from './studio-settings.tsx'

export function SettingsPage(): ReactNode {
  const t = useMessages(settingsMessages)
  const common = useMessages(commonMessages)
  const { colorScheme, setColorScheme } = useMantineColorScheme()
  const schemes: { value: MantineColorScheme; label: string }[] = [
    { value: 'auto', label: t.system },
    { value: 'light', label: t.light },
    { value: 'dark', label: t.dark },
  ]

  async function changePassword(field: (name: string) => string): Promise<void> {
    await api.changePassword({ body: { currentPassword: field('current'), newPassword: field('new') } })
    toastDone(t.passwordChanged)
  }

  return (
    <Page title={common.settings}>
      <PageBody width={640}>
        <Stack gap="lg">
          <Section title={common.language} description={t.languageHelp}>
            <LanguageSwitch />
          </Section>
          <Divider color="var(--line)" />
          <Section title={t.theme}>
            <SegmentedControl
              w="fit-content"
              aria-label={t.theme}
              data={schemes}
              value={colorScheme}
              onChange={setColorScheme}
            />
          </Section>
          <Divider color="var(--line)" />
          <StudioSettings />
          <Divider color="var(--line)" />
          <Section title={t.password} description={t.passwordHelp}>
            <Box w={320}>
              <RequestForm submitLabel={t.changePassword} send={changePassword}>
                <PasswordInput
                  name="current"
                  label={t.currentPassword}
                  autoComplete="current-password"
                  required
                  withAsterisk={false}
                />
                <NewPasswordInput name="new" label={t.newPassword} />
              </RequestForm>
            </Box>
          </Section>
        </Stack>
      </PageBody>
    </Page>
  )
}
