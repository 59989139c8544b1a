import { SegmentedControl } from '@mantine/core'
import type { Locale } from '@penstock/core'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'

/** Each language is named in itself, so that it can be found from any other. */
const LANGUAGES: { value: Locale; label: string }[] = [
  { value: 'en', label: 'English' },
  { value: 'zh', label: '简体中文' },
]

export function LanguageSwitch(): ReactNode {
  const common = useMessages(commonMessages)
  const { locale, setLocale } = useLocale()
  return (
    <SegmentedControl
      w="fit-content"
      aria-label={common.language}
      data={LANGUAGES}
      value={locale}
      onChange={setLocale}
    />
  )
}
