import { SimpleGrid } from '@mantine/core'
import type { OptionField, TableOptions } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { connectionMessages } from '@/features/connections/messages.ts'
import { OptionInput } from '@/features/connections/option-input.tsx'
import type { OptionValues } from '@/features/connections/option-values.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Disclosure } from '@/ui/disclosure.tsx'

interface TableOptionsFormProps {
  readonly fields: readonly OptionField[]
  readonly options: TableOptions
  /** What applies where an option is left empty, before its default. */
  readonly inherited: TableOptions
  readonly faulty: readonly string[]
  readonly columns: number
  readonly onChange: (options: TableOptions) => void
}

/** Options for reading or writing tables. Each may be left empty, and then shows what applies. */
export function TableOptionsForm({
  fields,
  options,
  inherited,
  faulty,
  columns,
  onChange,
}: TableOptionsFormProps): ReactNode {
  const t = useMessages(connectionMessages)
  const { locale } = useLocale()
  const advanced = fields.filter((field) => field.advanced)
  const [open, setOpen] = useState(() => advanced.some(({ name }) => options[name] !== undefined))

  function fallbackOf({ name, defaultValue, choices }: OptionField): string {
    const value = inherited[name] ?? defaultValue
    if (typeof value === 'boolean') return value ? t.yes : t.no
    if (Array.isArray(value)) return value.join(', ')
    if (typeof value !== 'string' && typeof value !== 'number') return t.automatic
    return choices?.[value]?.[locale] ?? String(value)
  }
  const inputs = (shown: readonly OptionField[]): ReactNode => (
    <SimpleGrid cols={columns} spacing="sm" verticalSpacing={10}>
      {shown.map((field) => (
        <OptionInput
          key={field.name}
          field={field}
          value={options[field.name] as OptionValues[string]}
          fallback={fallbackOf(field)}
          error={faulty.includes(field.name) ? t.invalid : undefined}
          onChange={(value) => onChange({ ...options, [field.name]: value === '' ? undefined : (value ?? undefined) })}
        />
      ))}
    </SimpleGrid>
  )
  return (
    <>
      {inputs(fields.filter((field) => !field.advanced))}
      {advanced.length > 0 && (
        <Disclosure open={open} onChange={setOpen}>
          {t.advanced}
        </Disclosure>
      )}
      {open && advanced.length > 0 && inputs(advanced)}
    </>
  )
}
