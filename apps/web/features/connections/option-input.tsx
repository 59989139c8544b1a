import { Anchor, Checkbox, NumberInput, PasswordInput, Select, TagsInput, Textarea, TextInput } from '@mantine/core'
import type { OptionField } from '@penstock/core'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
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
  /** It may be left empty, and this then applies. */
  readonly fallback?: string
  readonly onChange: (value: OptionValues[string]) => void
}

/** The input for one option of a connector, chosen by its schema. */
export function OptionInput({ field, value, error, saved, fallback, onChange }: OptionInputProps): ReactNode {
  const t = useMessages(connectionMessages)
  const common = useMessages(commonMessages)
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
    placeholder: saved ? (saved === 'kept' ? t.secretKept : t.secretAgain) : (fallback ?? field.example),
    value: String(value ?? ''),
    spellCheck: false,
    onChange: (event: { currentTarget: { value: string } }): void => onChange(event.currentTarget.value),
  }
  const select = {
    ...labels,
    placeholder: fallback,
    value: text.value || null,
    allowDeselect: false,
    clearable: fallback !== undefined,
    clearButtonProps: { 'aria-label': common.clear },
  }

  switch (field.input) {
    case 'boolean':
      return fallback === undefined ? (
        <Checkbox {...labels} checked={value === true} onChange={(event) => onChange(event.currentTarget.checked)} />
      ) : (
        <Select
          {...select}
          data={[
            { value: 'true', label: t.yes },
            { value: 'false', label: t.no },
          ]}
          onChange={(choice) => onChange(choice === null ? null : choice === 'true')}
        />
      )
    case 'number':
      return <NumberInput {...text} hideControls onChange={(typed) => onChange(typed === '' ? '' : Number(typed))} />
    case 'choice': {
      const choices = Object.entries(field.choices ?? {}).map(([choice, label]) => ({
        value: choice,
        label: label[locale],
      }))
      return <Select {...select} data={choices} onChange={onChange} />
    }
    case 'list': {
      const items = Array.isArray(value) ? value : []
      return (
        <TagsInput
          {...labels}
          placeholder={items.length > 0 ? undefined : fallback}
          value={items}
          onChange={(next) => onChange(next.length > 0 ? next : undefined)}
        />
      )
    }
    case 'record':
    case 'rows':
      return null // They take more than one input, so a form draws them itself.
    case 'text':
      if (field.multiline) return <Textarea {...text} rows={3} resize="vertical" className="code-input" />
      return field.secret ? (
        <PasswordInput {...text} autoComplete="new-password" />
      ) : (
        <TextInput {...text} autoComplete="off" />
      )
  }
}
