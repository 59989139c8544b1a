import { Select, Text, TextInput } from '@mantine/core'
import { optionFields, type Manifest, type OptionField, type TableOptions } from '@penstock/core'
import { Fragment, type ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useTyped } from '@/ui/use-typed.ts'

interface SettingProps {
  readonly field: OptionField
  readonly value: string | undefined
  readonly fallback: string | undefined
  readonly onChange: (value: string | undefined) => void
}

function Setting({ field: { label, help, choices }, value, fallback, onChange }: SettingProps): ReactNode {
  const { locale } = useLocale()
  const typing = useTyped(value ?? '', (text) => onChange(text.trim() || undefined))
  const shared = { size: 'xs', 'aria-label': label[locale], title: help?.[locale] }
  return choices ? (
    <Select
      {...shared}
      w={130}
      data={Object.entries(choices).map(([choice, text]) => ({ value: choice, label: text[locale] }))}
      value={value ?? fallback}
      allowDeselect={false}
      onChange={(choice) => onChange(choice ?? undefined)}
    />
  ) : (
    <TextInput
      {...shared}
      flex={1}
      maw={320}
      maxLength={255}
      spellCheck={false}
      placeholder={fallback}
      value={typing.value}
      onChange={(event) => typing.onChange(event.currentTarget.value)}
      onBlur={typing.onBlur}
    />
  )
}

interface RoleSettingsProps {
  readonly manifest: Manifest
  readonly options: TableOptions
  /** The options to show, each with what applies while it is empty. */
  readonly fallbacks: Readonly<Record<string, string | undefined>>
  readonly onChange: (changes: TableOptions) => void
}

/** The few sink options that say where a table's points go, on one line. */
export function RoleSettings({ manifest, options, fallbacks, onChange }: RoleSettingsProps): ReactNode {
  const { locale } = useLocale()
  return optionFields(manifest.sink ?? {})
    .filter(({ name }) => name in fallbacks)
    .map((field) => (
      <Fragment key={field.name}>
        <Text size="xs" c="dimmed" flex="none" aria-hidden>
          {field.label[locale]}
        </Text>
        <Setting
          field={field}
          value={options[field.name] as string | undefined}
          fallback={fallbacks[field.name]}
          onChange={(value) => onChange({ [field.name]: value })}
        />
      </Fragment>
    ))
}
