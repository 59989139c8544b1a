import { Box, SimpleGrid } from '@mantine/core'
import type { OptionField, TableOptions } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { connectionMessages } from '@/features/connections/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Disclosure } from '@/ui/disclosure.tsx'
import { LiteralRows } from './literal-rows.tsx'
import { tableOptionMessages } from './messages.ts'
import { applies, withOption } from './option-edits.ts'
import { PairsInput } from './pairs-input.tsx'
import { PlainInput } from './plain-input.tsx'
import { RowsInput } from './rows-input.tsx'

const isWide = ({ input, rowsOf, pairs, multiline, fillable }: OptionField): boolean =>
  input === 'rows' || Boolean(rowsOf ?? pairs ?? multiline ?? fillable)

interface TableOptionsFormProps {
  readonly fields: readonly OptionField[]
  /** For a form that is drawn in parts. */
  readonly shows?: (name: string) => boolean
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
  shows = () => true,
  options,
  inherited,
  faulty,
  columns,
  onChange,
}: TableOptionsFormProps): ReactNode {
  const t = useMessages(connectionMessages)
  const { suchAs } = useMessages(tableOptionMessages)
  const { locale } = useLocale()
  const shown = fields.filter(
    (field) =>
      shows(field.name) &&
      (field.input !== 'record' || field.pairs) &&
      (options[field.name] !== undefined || applies(field, fields, options, inherited)),
  )
  const advanced = shown.filter((field) => field.advanced)
  const [open, setOpen] = useState(() => advanced.some(({ name }) => options[name] !== undefined))

  function fallbackOf({ name, defaultValue, choices, example }: OptionField): string {
    const value = inherited[name] ?? defaultValue
    if (typeof value === 'boolean') return value ? t.yes : t.no
    if (Array.isArray(value)) return value.join(', ')
    if (typeof value !== 'string' && typeof value !== 'number') return example ? suchAs(example) : t.automatic
    return choices?.[value]?.[locale] ?? String(value)
  }
  function input(field: OptionField): ReactNode {
    const { name, rowsOf } = field
    const own = {
      field,
      value: options[name],
      onChange: (value: unknown): void => onChange(withOption(fields, options, inherited, name, value)),
    }
    if (rowsOf) return <LiteralRows {...own} columns={options[rowsOf] ?? inherited[rowsOf]} />
    if (field.input === 'rows') return <RowsInput {...own} faulty={faulty} />
    if (field.pairs) return <PairsInput {...own} faulty={faulty} />
    return <PlainInput {...own} fallback={fallbackOf(field)} error={faulty.includes(name) ? t.invalid : undefined} />
  }
  const inputs = (some: readonly OptionField[]): ReactNode => (
    <SimpleGrid cols={columns} spacing="sm" verticalSpacing={10}>
      {some.map((field) => (
        <Box key={field.name} miw={0} style={{ gridColumn: isWide(field) ? '1 / -1' : undefined }}>
          {input(field)}
        </Box>
      ))}
    </SimpleGrid>
  )
  return (
    <>
      {inputs(shown.filter((field) => !field.advanced))}
      {advanced.length > 0 && (
        <Disclosure open={open} onChange={setOpen}>
          {t.advanced}
        </Disclosure>
      )}
      {open && advanced.length > 0 && inputs(advanced)}
    </>
  )
}
