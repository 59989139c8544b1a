import { Autocomplete } from '@mantine/core'
import { COMMON_TYPES, type OptionField } from '@penstock/core'
import type { ReactNode } from 'react'
import { OptionInput } from '@/features/connections/option-input.tsx'
import type { OptionValues } from '@/features/connections/option-values.ts'
import { FillableInput } from '@/features/parameters/fillable-input.tsx'
import { useLocale } from '@/i18n/locale-context.tsx'
import { literalText } from './option-edits.ts'

const TYPES = [...COMMON_TYPES, 'array<text>', 'map<text,int32>', 'struct<a:int32,b:text>']

export interface InputProps {
  readonly field: OptionField
  readonly value: unknown
  readonly error?: string
  /** What applies while it is empty. */
  readonly fallback?: string
  /** With undefined, once it is empty. */
  readonly onChange: (value: unknown) => void
}

/** An option of one value, or of a list of them. */
export function PlainInput({ field, value, error, fallback, onChange }: InputProps): ReactNode {
  const { locale } = useLocale()
  const change = (changed: unknown): void => onChange(changed === '' ? undefined : (changed ?? undefined))
  const text = {
    label: field.label[locale],
    description: field.help?.[locale],
    placeholder: fallback,
    error,
    value: value === undefined ? '' : literalText(value),
    onChange: change,
  }
  if (field.input === 'text' && field.picks === 'type') {
    // A whole type is no search, so the others stay on offer.
    const data = TYPES.includes(text.value) ? TYPES : TYPES.filter((type) => type.includes(text.value.toLowerCase()))
    return (
      <Autocomplete
        {...text}
        data={data}
        filter={({ options }) => options}
        comboboxProps={{ width: 200, position: 'bottom-start' }}
        spellCheck={false}
      />
    )
  }
  if (field.input === 'text' && field.fillable) return <FillableInput {...text} />
  if (field.input !== 'list' || !Array.isArray(value))
    return <OptionInput {...{ field, error, fallback }} value={value as OptionValues[string]} onChange={change} />
  // Items from a job file need not be text, and stay as they are.
  const items = new Map(value.map((item: unknown) => [literalText(item), item]))
  return (
    <OptionInput
      {...{ field, error, fallback }}
      value={[...items.keys()]}
      onChange={(texts) =>
        change(Array.isArray(texts) ? texts.map((own) => (items.has(own) ? items.get(own) : own)) : texts)
      }
    />
  )
}
