import { Autocomplete, Box, Code, Group, Select, Text, TextInput } from '@mantine/core'
import { escapePartitionText } from '@penstock/connectors/partition-names'
import {
  fitName,
  formatPattern,
  isDated,
  isDatePattern,
  TimeZone,
  type ColumnSchema,
  type NameRules,
} from '@penstock/core'
import { IconArrowUp, IconX } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { useJobParameters } from '@/data/job-parameters.ts'
import { FillableInput } from '@/features/parameters/fillable-input.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import { storageMessages } from './messages.ts'
import { isComplete, nameOf, type PartitionKind, type PartitionLine } from './partition-model.ts'

const DATE_PATTERNS = ['yyyy-MM-dd', 'yyyyMMdd', 'yyyy-MM', 'yyyyMM', 'yyyy', 'MM', 'dd', 'HH', 'yyyyMMddHH']

interface LineProps {
  readonly line: PartitionLine
  readonly columns: readonly ColumnSchema[]
  readonly onChange: (line: PartitionLine) => void
}

function Filling({ line, columns, onChange }: LineProps): ReactNode {
  const t = useMessages(storageMessages)
  const common = useMessages(commonMessages)
  const { kind, source, datePart, value } = line
  if (kind === 'mapped')
    return (
      <Text c="dimmed" flex={1} mt={6}>
        {t.mappedHelp}
      </Text>
    )
  if (kind === 'value')
    return (
      <FillableInput
        flex={1}
        aria-label={t.value}
        placeholder="$[yyyyMMdd-1]"
        maxLength={255}
        value={value}
        onChange={(typed) => onChange({ ...line, value: typed })}
      />
    )
  const able = columns.filter(({ type }) => kind === 'column' || isDated(type) || type.kind === 'text')
  const dated = kind === 'datePart' ? able.filter(({ type }) => isDated(type)) : []
  return (
    <>
      <Select
        flex={1}
        aria-label={t.source}
        placeholder={t.source}
        data={[...new Set([...[...dated, ...able].map(({ name }) => name), ...(source ? [source] : [])])]}
        value={source || null}
        onChange={(name) => name && onChange({ ...line, source: name, name: line.name === source ? '' : line.name })}
        searchable
        limit={200}
        allowDeselect={false}
        nothingFoundMessage={common.noMatch}
      />
      {kind === 'datePart' && (
        <Autocomplete
          w={140}
          aria-label={t.pattern}
          data={DATE_PATTERNS}
          filter={({ options }) => options}
          error={!isDatePattern(datePart) && t.badPattern}
          spellCheck={false}
          value={datePart}
          onChange={(pattern) => onChange({ ...line, datePart: pattern })}
        />
      )}
    </>
  )
}

interface PartitionLinesProps {
  readonly lines: readonly PartitionLine[]
  /** The source's. */
  readonly columns: readonly ColumnSchema[]
  readonly names: NameRules
  /** They are the keys of a table that exists, so only what fills them can change. */
  readonly fixed: boolean
  readonly repeated: readonly string[]
  readonly onChange: (lines: PartitionLine[]) => void
}

export function PartitionLines({ lines, columns, names, fixed, repeated, onChange }: PartitionLinesProps): ReactNode {
  const t = useMessages(storageMessages)
  const kinds: PartitionKind[] = [...(fixed ? ['mapped' as const] : []), 'column', 'datePart', 'value']
  return lines.map((line, index) => {
    const change = (changed: PartitionLine): void =>
      onChange(lines.with(index, fixed ? { ...changed, name: line.name } : changed))
    const name = nameOf(line)
    const fitted = fitName(name, names)
    return (
      // oxlint-disable-next-line react/no-array-index-key -- a partition has no id, and all of it can be edited
      <Group key={index} role="group" aria-label={t.numbered(index + 1)} gap={8} align="flex-start" wrap="nowrap">
        <Text c="dimmed" w={14} mt={6} flex="none" aria-hidden>
          {index + 1}
        </Text>
        <TextInput
          w={150}
          aria-label={t.name}
          placeholder={name || t.name}
          description={fitted !== name && t.becomes(fitted)}
          error={repeated.includes(fitted.toLowerCase()) && t.nameTaken}
          variant={fixed ? 'filled' : undefined}
          readOnly={fixed}
          maxLength={255}
          spellCheck={false}
          value={line.name}
          onChange={(event) => change({ ...line, name: event.currentTarget.value })}
        />
        <Select
          w={170}
          aria-label={t.from}
          data={kinds.map((value) => ({ value, label: t[value] }))}
          value={line.kind}
          allowDeselect={false}
          onChange={(kind) => kind && change({ ...line, kind, name: line.name === line.source ? '' : line.name })}
        />
        <Filling line={line} columns={columns} onChange={change} />
        {!fixed && (
          <Box mt={3} flex="none">
            <IconButton
              icon={IconArrowUp}
              label={t.moveUp(index + 1)}
              disabled={index === 0}
              onClick={() => onChange(lines.toSpliced(index - 1, 2, line, lines[index - 1]!))}
            />
            <IconButton icon={IconX} label={t.remove(index + 1)} onClick={() => onChange(lines.toSpliced(index, 1))} />
          </Box>
        )}
      </Group>
    )
  })
}

interface ExampleFolderProps {
  readonly table: string
  readonly lines: readonly PartitionLine[]
  readonly names: NameRules
}

/** Where a row of this moment would go. */
export function ExampleFolder({ table, lines, names }: ExampleFolderProps): ReactNode {
  const t = useMessages(storageMessages)
  const parameters = useJobParameters()
  function valueOf(line: PartitionLine): string {
    if (!isComplete(line)) return '…'
    if (line.kind === 'mapped' || line.kind === 'column') return `‹${line.kind === 'column' ? line.source : line.name}›`
    if (!parameters) return '…'
    const now = new TimeZone(parameters.timeZone).toWallClock(Math.floor(parameters.inputs.time / 1_000))
    const filled = line.kind === 'value' ? parameters.preview(line.value) : { text: formatPattern(line.datePart, now) }
    return 'text' in filled ? escapePartitionText(filled.text) : '…'
  }
  const folders = lines.map((line) => `${fitName(nameOf(line), names) || '…'}=${valueOf(line)}`)
  return (
    <Group gap={8} wrap="nowrap" align="baseline">
      <Text size="xs" c="dimmed" flex="none" aria-hidden>
        {t.example}
      </Text>
      <Code role="status" aria-label={t.example} style={{ overflowWrap: 'anywhere' }}>
        {[table, ...folders, ''].join('/')}
      </Code>
    </Group>
  )
}
