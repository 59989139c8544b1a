import { Box, Button, Checkbox, Group, Input, NativeSelect, TextInput } from '@mantine/core'
import { ROW_KINDS, type OptionField, type RowKind } from '@penstock/core'
import { IconPlus, IconX } from '@tabler/icons-react'
import { useRef, useState, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import { rowKindMessages, tableOptionMessages } from './messages.ts'
import { kindOf, listOf, literalRow, literalText, valuesOf, type LiteralRow } from './option-edits.ts'
import classes from './table-options.module.css'

const ROWS_AT_A_TIME = 50

interface LiteralRowsProps {
  readonly field: OptionField
  readonly value: unknown
  /** The option that names the columns. */
  readonly columns: unknown
  readonly onChange: (rows: LiteralRow[] | undefined) => void
}

/** Rows typed under their columns. Values stay text, so no digit is lost; an empty cell is NULL. */
export function LiteralRows({ field, value, columns, onChange }: LiteralRowsProps): ReactNode {
  const t = useMessages(tableOptionMessages)
  const kindNames = useMessages(rowKindMessages)
  const { locale } = useLocale()
  const body = useRef<HTMLTableSectionElement>(null)
  const [shown, setShown] = useState(ROWS_AT_A_TIME)
  const [asksForKinds, setAsksForKinds] = useState(false)
  const rows = listOf<LiteralRow>(value)
  const names = listOf<{ name?: string }>(columns).map(({ name }, place) => name ?? String(place + 1))
  const hasKinds = asksForKinds || rows.some((row) => kindOf(row) !== 'insert')
  const cellsOf = (row: LiteralRow): unknown[] => names.map((_, place) => valuesOf(row)[place] ?? null)
  const change = (changed: LiteralRow[]): void => onChange(changed.length > 0 ? changed : undefined)

  function add(): void {
    flushSync(() => {
      setShown(Math.max(shown, rows.length + 1))
      change([...rows, cellsOf([])])
    })
    body.current?.lastElementChild?.querySelector('input')?.focus()
  }
  const line = (row: LiteralRow, index: number): ReactNode => {
    const cells = cellsOf(row)
    return (
      <tr
        key={index}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.nativeEvent.isComposing || !(event.target instanceof HTMLInputElement))
            return
          // It goes on to the next row, and must not submit the dialog.
          event.preventDefault()
          if (index === rows.length - 1) add()
          else event.currentTarget.nextElementSibling?.querySelector('input')?.focus()
        }}
      >
        {hasKinds && (
          <td>
            <NativeSelect
              size="xs"
              aria-label={t.cell(t.kind, index + 1)}
              data={ROW_KINDS.map((kind) => ({ value: kind, label: kindNames[kind] }))}
              value={kindOf(row)}
              onChange={(event) => change(rows.with(index, literalRow(cells, event.currentTarget.value as RowKind)))}
            />
          </td>
        )}
        {cells.map((cell, place) => (
          <td key={place}>
            <TextInput
              size="xs"
              aria-label={t.cell(names[place]!, index + 1)}
              placeholder={cell === '' ? t.emptyText : 'NULL'}
              spellCheck={false}
              value={cell === null ? '' : literalText(cell)}
              onChange={({ currentTarget }) =>
                change(rows.with(index, literalRow(cells.with(place, currentTarget.value || null), kindOf(row))))
              }
            />
          </td>
        ))}
        <td>
          <IconButton icon={IconX} label={t.removeRow(index + 1)} onClick={() => change(rows.toSpliced(index, 1))} />
        </td>
      </tr>
    )
  }

  return (
    <Box role="group" aria-label={field.label[locale]} miw={0}>
      <Input.Label labelElement="div">{field.label[locale]}</Input.Label>
      <Input.Description mb={4}>{field.help?.[locale]}</Input.Description>
      {rows.length > 0 && (
        <div className={classes.grid}>
          <table>
            <thead>
              <tr>
                {[...(hasKinds ? [t.kind] : []), ...names].map((name, place) => (
                  <th key={place} title={name}>
                    {name}
                  </th>
                ))}
                <td />
              </tr>
            </thead>
            <tbody ref={body}>{rows.slice(0, shown).map(line)}</tbody>
          </table>
        </div>
      )}
      <Group gap="sm" mt={4}>
        <Button
          variant="subtle"
          size="compact-sm"
          leftSection={<IconPlus size={14} />}
          disabled={names.length === 0}
          onClick={add}
        >
          {t.addRow}
        </Button>
        {shown < rows.length && (
          <Button variant="subtle" size="compact-sm" onClick={() => setShown(shown + ROWS_AT_A_TIME)}>
            {t.moreRows(Math.min(ROWS_AT_A_TIME, rows.length - shown))}
          </Button>
        )}
        {rows.length > 0 && (
          <Checkbox
            size="xs"
            ml="auto"
            label={t.kinds}
            checked={hasKinds}
            onChange={({ currentTarget: { checked } }) => {
              setAsksForKinds(checked)
              if (!checked) change(rows.map(valuesOf))
            }}
          />
        )}
      </Group>
    </Box>
  )
}
