import { Button, Group, Text } from '@mantine/core'
import type { OptionField } from '@penstock/core'
import { useRef, type ReactNode } from 'react'
import { OptionInput } from '@/features/connections/option-input.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { alertMessages } from './messages.ts'

const MOST_OFFERED_FIELDS = 24

interface TemplateInputProps {
  readonly field: OptionField
  readonly value: string
  readonly names: readonly string[]
  readonly error: string | undefined
  readonly onChange: (value: string) => void
}

/** A template, with a button for each field that puts it in at the caret. */
export function TemplateInput({ field, value, names, error, onChange }: TemplateInputProps): ReactNode {
  const t = useMessages(alertMessages)
  const box = useRef<HTMLDivElement>(null)
  function insert(name: string): void {
    const area = box.current!.querySelector('textarea')!
    area.setRangeText(`{{${name}}}`, area.selectionStart, area.selectionEnd, 'end')
    onChange(area.value)
    area.focus()
  }
  return (
    <div ref={box}>
      <OptionInput field={field} value={value} error={error} onChange={(text) => onChange(String(text ?? ''))} />
      {names.length > 0 && (
        <Group gap={4} mt={6}>
          <Text size="xs" c="dimmed" mr={2}>
            {t.insert}
          </Text>
          {names.slice(0, MOST_OFFERED_FIELDS).map((name) => (
            <Button
              key={name}
              variant="light"
              size="compact-xs"
              maw={160}
              aria-label={t.insertField(name)}
              onClick={() => insert(name)}
            >
              {name}
            </Button>
          ))}
        </Group>
      )}
    </div>
  )
}
