import '@fontsource-variable/inter/wght.css'
import '@mantine/core/styles.layer.css'
import '@mantine/notifications/styles.layer.css'
import '@/theme/global.css'
import { ColorSchemeScript, mantineHtmlProps } from '@mantine/core'
import { cookies, headers } from 'next/headers'
import type { ReactNode } from 'react'
import { Providers } from '@/features/shell/providers.tsx'
import { chooseLocale, LANGUAGE_TAGS, LOCALE_COOKIE } from '@/i18n/locale.ts'

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const locale = chooseLocale((await cookies()).get(LOCALE_COOKIE)?.value, (await headers()).get('accept-language'))
  return (
    <html lang={LANGUAGE_TAGS[locale]} {...mantineHtmlProps}>
      <head>
        <ColorSchemeScript defaultColorScheme="auto" />
      </head>
      <body>
        <Providers locale={locale}>{children}</Providers>
      </body>
    </html>
  )
}
