'use client'

import { MantineProvider } from '@mantine/core'
import { Notifications } from '@mantine/notifications'
import type { Locale } from '@penstock/core'
import { QueryClientProvider } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { createQueryClient } from '@/data/query-client.tsx'
import { LocaleProvider } from '@/i18n/locale-context.tsx'
import { cssVariables, theme } from '@/theme/theme.ts'

export function Providers({ locale, children }: { locale: Locale; children: ReactNode }): ReactNode {
  const [queryClient] = useState(createQueryClient)
  return (
    <LocaleProvider initial={locale}>
      <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
        <QueryClientProvider client={queryClient}>
          {children}
          <Notifications position="bottom-left" containerWidth={340} limit={3} />
        </QueryClientProvider>
      </MantineProvider>
    </LocaleProvider>
  )
}
