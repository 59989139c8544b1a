'use client'

import type { Locale } from '@penstock/core'
import { createContext, use, useMemo, useState, type ReactNode } from 'react'
import { LANGUAGE_TAGS, LOCALE_COOKIE } from './locale.ts'

interface LocaleChoice {
  readonly locale: Locale
  readonly setLocale: (locale: Locale) => void
}

const YEAR_SECONDS = 365 * 24 * 60 * 60

const LocaleContext = createContext<LocaleChoice>({ locale: 'en', setLocale: () => undefined })

export function LocaleProvider({ initial, children }: { initial: Locale; children: ReactNode }): ReactNode {
  const [locale, setLocale] = useState(initial)
  const choice = useMemo<LocaleChoice>(
    () => ({
      locale,
      setLocale: (next) => {
        // A cookie, so that the server draws the next page in the same language.
        document.cookie = `${LOCALE_COOKIE}=${next}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`
        document.documentElement.lang = LANGUAGE_TAGS[next]
        setLocale(next)
      },
    }),
    [locale],
  )
  return <LocaleContext value={choice}>{children}</LocaleContext>
}

export function useLocale(): LocaleChoice {
  return use(LocaleContext)
}
