import { Box, Checkbox, Input, SimpleGrid, Text } from '@mantine/core'
import type { OptionField, TableOptions } from '@penstock/core'
import { IconAdjustmentsHorizontal } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { connectionMessages } from '@/features/connections/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import { RowList } from '@/ui/row-list.tsx'
import { tableOptionMessages } from './messages.ts'
import { listOf, literalText } from './option-edits.ts'
import { PlainInput } from './plain-input.tsx'
import classes from './table-options.module.css'
import { tidyOptions } from './table-options.ts'

interface RowProps {
  readonly field: OptionField
  readonly row: TableOptions
  readonly number: number
  readonly isFaulty: (name: string) => boolean
  readonly onChange: (row: TableOptions) => void
}

function Row({ field: { fields = [], inline = fields.length }, row, number, isFaulty, onChange }: RowProps): ReactNode {
  const t = useMessages(tableOptionMessages)
  const { invalid } = useMessages(connectionMessages)
  const { locale } = useLocale()
  const [opened, setOpened] = useState(false)
  const [inLine, folded] = [fields.slice(0, inline), fields.slice(inline)]
  const given = folded.filter(({ name }) => row[name] !== undefined)
  const open = opened || given.some(({ name }) => isFaulty(name))
  const change = (name: string, value: unknown): void => onChange(tidyOptions({ ...row, [name]: value }) ?? {})
  const input = (own: OptionField): ReactNode =>
    own.input === 'boolean' ? (
      <Checkbox
        key={own.name}
        className={classes.flag}
        size="xs"
        label={own.label[locale]}
        checked={row[own.name] === true}
        onChange={(event) => change(own.name, event.currentTarget.checked || undefined)}
      />
    ) : (
      <PlainInput
        key={own.name}
        field={own}
        value={row[own.name]}
        fallback={typeof own.defaultValue === 'string' ? own.defaultValue : own.example}
        error={row[own.name] !== undefined && isFaulty(own.name) ? invalid : undefined}
        onChange={(value) => change(own.name, value)}
      />
    )
  const summary = given.map(({ name, label }) => `${label[locale]}: ${[row[name]].flat().map(literalText).join(', ')}`)
  return (
    <>
      <div className={classes.line} data-first={number === 1 || undefined}>
        {inLine.map(input)}
        {folded.length > 0 && (
          <IconButton
            icon={IconAdjustmentsHorizontal}
            className={classes.flag}
            label={t.moreOf(literalText(row[fields[0]!.name] ?? number))}
            active={open}
            onClick={() => setOpened(!open)}
          />
        )}
      </div>
      {open ? (
        <SimpleGrid cols={2} spacing="xs" verticalSpacing={8} className={classes.folded}>
          {folded.map(input)}
        </SimpleGrid>
      ) : (
        summary.length > 0 && (
          <Text size="xs" c="dimmed" mt={2} truncate title={summary.join('\n')}>
            {summary.join(' · ')}
          </Text>
        )
      )}
    </>
  )
}

interface RowsInputProps {
  readonly field: OptionField
  readonly value: unknown
  /** Paths such as `columns.0.type`. */
  readonly faulty: readonly string[]
  readonly onChange: (rows: TableOptions[] | undefined) => void
}

/** A list of objects: a line for each, with its rarer options folded under it. */
export function RowsInput({ field, value, faulty, onChange }: RowsInputProps): ReactNode {
  const { locale } = useLocale()
  const label = field.label[locale]
  return (
    <Box>
      <Input.Label labelElement="div">{label}</Input.Label>
      {field.help && <Input.Description mb={4}>{field.help[locale]}</Input.Description>}
      <RowList
        lines
        label={label}
        addLabel={field.adds?.[locale]}
        rows={listOf<TableOptions>(value)}
        create={() => ({})}
        onChange={(rows) => onChange(rows.length > 0 ? rows : undefined)}
      >
        {(row, change, index) => (
          <Row
            field={field}
            row={row}
            number={index + 1}
            isFaulty={(name) => faulty.includes(`${field.name}.${index}.${name}`)}
            onChange={change}
          />
        )}
      </RowList>
    </Box>
  )
}
