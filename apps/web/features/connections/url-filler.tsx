import { Button, Group, TextInput } from '@mantine/core'
import { problemText, toProblem, type Manifest } from '@penstock/core'
import { IconLink } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { connectionMessages } from './messages.ts'
import { parseConnectionUrl, type ParsedUrl } from './option-values.ts'

interface UrlFillerProps {
  readonly manifests: readonly Manifest[]
  readonly example: string
  readonly onFill: (parsed: ParsedUrl) => void
}

export function UrlFiller({ manifests, example, onFill }: UrlFillerProps): ReactNode {
  const t = useMessages(connectionMessages)
  const { locale } = useLocale()
  const [text, setText] = useState('')
  const [outcome, setOutcome] = useState<{ error?: string; note?: string }>({})

  function fill(url: string): void {
    try {
      const parsed = parseConnectionUrl(url, manifests)
      if (!parsed) {
        const schemes = manifests.flatMap(({ urlSchemes }) => urlSchemes.map((scheme) => `${scheme}://`))
        return setOutcome({ error: t.badUrl(schemes.join(', ')) })
      }
      onFill(parsed)
      setText('') // It may hold a password.
      setOutcome({ note: parsed.ignored.length > 0 ? t.ignored(parsed.ignored.join(', ')) : undefined })
    } catch (error) {
      setOutcome({ error: problemText(toProblem(error), locale) })
    }
  }

  return (
    <Group gap={8} align="flex-start" wrap="nowrap">
      <TextInput
        flex={1}
        aria-label={t.pasteUrl}
        placeholder={example}
        leftSection={<IconLink size={15} />}
        autoComplete="off"
        spellCheck={false}
        value={text}
        error={outcome.error}
        description={outcome.note}
        onChange={(event) => setText(event.currentTarget.value)}
        onPaste={(event) => {
          if (text !== '') return
          event.preventDefault()
          setText(event.clipboardData.getData('text'))
          fill(event.clipboardData.getData('text'))
        }}
        onKeyDown={(event) => {
          if (event.key !== 'Enter') return
          event.preventDefault()
          fill(text)
        }}
      />
      <Button variant="default" h={32} onClick={() => fill(text)}>
        {t.pasteUrl}
      </Button>
    </Group>
  )
}
