import type { Locale } from '@penstock/core'

export const LOCALE_COOKIE = 'penstock-locale'

export const LANGUAGE_TAGS: Readonly<Record<Locale, string>> = { en: 'en', zh: 'zh-CN' }

/** The user's own choice, else the first language of the browser's that the studio speaks. */
export function chooseLocale(chosen: string | undefined, acceptLanguage: string | null): Locale {
  const wishes = [chosen ?? '', ...(acceptLanguage ?? '').split(',')]
  for (const wish of wishes) {
    const language = wish.trim().toLowerCase().split(/[-;]/)[0]
    if (language === 'en' || language === 'zh') return language
  }
  return 'en'
}
