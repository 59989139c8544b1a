import { Anchor, Group, NumberInput, Select, Skeleton, Text } from '@mantine/core'
import { cursorUnit, findByName, toProblem, type CursorUnit, type NameRules } from '@penstock/core'
import type { ReactNode } from 'react'
import { buildFieldModel, withCursorTarget } from '@/features/field-mapping/field-model.ts'
import { shardColumnOf } from '@/features/route/planned-tables.ts'
import { withSinkTable, type RouteEditorProps } from '@/features/route/route-edits.ts'
import { useMappingInView } from '@/features/route/use-mapping.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { WHOLE_NUMBER } from '@/ui/number-inputs.ts'
import { Tag } from '@/ui/tag.tsx'
import type { CursorChanges, CursorRow } from './cursor-model.ts'
import { cursorMessages } from './messages.ts'

const MAX_LOOKBACK = 1_000_000_000

interface CellProps {
  readonly row: CursorRow
  readonly onChange: (changes: CursorChanges) => void
}

export function CursorCell({
  row: { table, choices, cursor, column },
  optional,
  onChange,
}: CellProps & { optional?: boolean }): ReactNode {
  const t = useMessages(cursorMessages)
  const common = useMessages(commonMessages)
  function choose(name: string): void {
    const sameUnit = findByName(choices.columns, name)?.unit === column?.unit
    onChange({ cursor: name, lookback: sameUnit ? table.reading.lookback : undefined })
  }
  return (
    <Select
      size="xs"
      flex={1}
      aria-label={t.cursorOf(table.name)}
      placeholder={cursor ?? t.choose}
      data={choices.columns.map(({ name }) => name)}
      renderOption={({ option }) => (
        <Group gap={6} wrap="nowrap" miw={0}>
          <Clipped>{option.label}</Clipped>
          {option.value === choices.suggested && <Tag tone="accent">{t.suggested}</Tag>}
        </Group>
      )}
      value={column?.name ?? null}
      error={cursor !== undefined && !column}
      disabled={choices.columns.length === 0}
      allowDeselect={optional === true}
      clearable={optional && table.reading.cursor !== undefined}
      clearButtonProps={{ 'aria-label': common.clear }}
      onChange={(name) => (name ? choose(name) : onChange({ cursor: undefined, lookback: undefined }))}
    />
  )
}

export function CursorNoteCell({ row: { table, choices, cursor, column }, onChange }: CellProps): ReactNode {
  const t = useMessages(cursorMessages)
  const { suggested } = choices
  if (column) {
    if (table.kind !== 'table') return null
    if (column.indexed) return <Tag tone="good">{t.indexed}</Tag>
    return (
      <Tag tone="warn" title={t.unindexedHelp}>
        {t.unindexed}
      </Tag>
    )
  }
  if (suggested)
    return (
      <Anchor component="button" type="button" fz="xs" truncate onClick={() => onChange({ cursor: suggested })}>
        {t.use(suggested)}
      </Anchor>
    )
  if (choices.columns.length === 0) return <Tag tone="bad">{t.noCandidate}</Tag>
  return cursor && <Tag tone="bad">{t.unusable}</Tag>
}

interface TargetFieldCellProps extends RouteEditorProps {
  readonly row: CursorRow
  /** The cursor, as the source spells it. */
  readonly cursor: string
  readonly names: NameRules
}

/** The field mapped from the cursor. In a table that exists, picking another edits the mapping. */
export function TargetFieldCell({
  row: { table },
  cursor,
  names,
  route,
  settings,
  onChange,
}: TargetFieldCellProps): ReactNode {
  const t = useMessages(cursorMessages)
  const { locale } = useLocale()
  const { data: mapping, error } = useMappingInView({ route, settings, table })
  if (!mapping) return error ? <Clipped dimmed>{toProblem(error).message[locale]}</Clipped> : <Skeleton h={10} w={72} />
  const { cursorField, exists, target, added } = mapping
  if (!exists) {
    if (!cursorField) return <Tag tone="bad">{t.notMapped}</Tag>
    return (
      <Text title={t.newTargetHelp} truncate>
        {cursorField}
      </Text>
    )
  }
  const able = target.columns.filter(
    ({ name, type, generated }) => name === cursorField || (cursorUnit(type) && !generated && !added?.includes(name)),
  )
  function choose(field: string): void {
    if (!mapping || field === cursorField) return
    const { fields } = buildFieldModel(mapping, table.writing?.fields, names, shardColumnOf(route.source, table))
    onChange(withSinkTable(route, table.name, { fields: withCursorTarget(fields, cursor, field) }))
  }
  return (
    <Select
      size="xs"
      flex={1}
      aria-label={t.targetFieldOf(table.name)}
      placeholder={t.notMapped}
      data={able.map(({ name }) => name)}
      value={cursorField ?? null}
      error={!cursorField}
      allowDeselect={false}
      onChange={(field) => field && choose(field)}
    />
  )
}

interface LookbackInputProps {
  readonly label: string
  readonly unit: CursorUnit
  readonly value: number | undefined
  /** What applies while it is empty. */
  readonly fallback: number
  readonly onChange: (value: number | undefined) => void
}

export function LookbackInput({ label, unit, value, fallback, onChange }: LookbackInputProps): ReactNode {
  const t = useMessages(cursorMessages)
  return (
    <NumberInput
      {...WHOLE_NUMBER}
      size="xs"
      w={124}
      flex="none"
      aria-label={label}
      placeholder={String(fallback)}
      max={MAX_LOOKBACK}
      rightSectionWidth={58}
      rightSectionPointerEvents="none"
      rightSection={
        <Text size="xs" c="dimmed" ml="auto" mr={8}>
          {t[unit]}
        </Text>
      }
      value={value ?? ''}
      onChange={(typed) => onChange(typed === '' ? undefined : Number(typed))}
    />
  )
}
