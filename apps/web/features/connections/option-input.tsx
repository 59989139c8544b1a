import { Anchor, Checkbox, NumberInput, PasswordInput, Select, Textarea, TextInput } from '@mantine/core'
import type { OptionField } from '@penstock/core'
import type { ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { connectionMessages } from './messages.ts'
import type { OptionValues } from './option-values.ts'

interface OptionInputProps {
  readonly field: OptionField
  readonly value: OptionValues[string]
  readonly error?: string
  /** For a secret with a saved value: whether that value can still be used. */
  readonly saved?: 'kept' | 'needed-again'
  readonly onChange: (value: OptionValues[string]) => void
}

/** The input for one option of a connector, chosen by its schema. */
export function OptionInput({ field, value, error, saved, onChange }: OptionInputProps): ReactNode {
  const t = useMessages(connectionMessages)
  const { locale } = useLocale()
  const forget = saved && (
    <Anchor component="button" type="button" fz="xs" onClick={() => onChange(null)}>
      {t.forgetSecret}
    </Anchor>
  )
  const labels = { label: field.label[locale], description: forget ?? field.help?.[locale], error }
  const text = {
    ...labels,
    required: field.required,
    placeholder: saved && (saved === 'kept' ? t.secretKept : t.secretAgain),
    value: String(value ?? ''),
    spellCheck: false,
    onChange: (event: { currentTarget: { value: string } }): void => onChange(event.currentTarget.value),
  }

  switch (field.input) {
    case 'boolean':
      return (
        <Checkbox {...labels} checked={value === true} onChange={(event) => onChange(event.currentTarget.checked)} />
      )
    case 'number':
      return <NumberInput {...text} hideControls onChange={(typed) => onChange(typed === '' ? '' : Number(typed))} />
    case 'choice': {
      const choices = Object.entries(field.choices ?? {}).map(([choice, label]) => ({
        value: choice,
        label: label[locale],
      }))
      return <Select {...labels} data={choices} value={text.value} allowDeselect={false} onChange={onChange} />
    }
    case 'text':
      if (field.multiline) return <Textarea {...text} rows={3} resize="vertical" className="code-input" />
      return field.secret ? (
        <PasswordInput {...text} autoComplete="new-password" />
      ) : (
        <TextInput {...text} autoComplete="off" />
      )
  }
}
