import { Center, Paper, Stack, Text, Title } from '@mantine/core'
import type { ReactNode } from 'react'
import { LanguageSwitch } from '@/ui/language-switch.tsx'
import { Logo } from '@/ui/logo.tsx'
import { usePageTitle } from '@/ui/page.tsx'

export function AuthCard({ title, help, children }: { title: string; help?: string; children: ReactNode }): ReactNode {
  usePageTitle(title)
  return (
    <Center component="main" mih="100dvh" bg="var(--sunken)" p="md">
      <Stack align="center" gap="lg" w={380}>
        <Logo size={44} />
        <div>
          <Title fz="xl" ta="center">
            {title}
          </Title>
          {help && (
            <Text c="dimmed" ta="center" mt={4}>
              {help}
            </Text>
          )}
        </div>
        <Paper withBorder shadow="xs" radius={10} p={24} w="100%">
          {children}
        </Paper>
        <LanguageSwitch />
      </Stack>
    </Center>
  )
}
