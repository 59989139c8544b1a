import { Box, Flex, Radio, SimpleGrid, Stack, Text } from '@mantine/core'
import { optionFields, tableOptions, type Manifest, type OptionField, type SinkNode } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { useFilled } from '@/data/job-parameters.ts'
import { connectionMessages } from '@/features/connections/messages.ts'
import { OptionInput } from '@/features/connections/option-input.tsx'
import type { OptionValues } from '@/features/connections/option-values.ts'
import { faultyTableOptions, tidyOptions } from '@/features/table-options/table-options.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Disclosure } from '@/ui/disclosure.tsx'
import { MessagePreview } from './message-preview.tsx'
import { alertMessages } from './messages.ts'
import { asMapped, withSomeRow, type Sample } from './sample.ts'
import { TemplateInput } from './template-input.tsx'

const FIRST_RUNS = ['from-now', 'everything'] as const

interface MessageFormProps {
  readonly sink: SinkNode
  readonly manifest: Manifest
  /** Rows as they reach the sink. With none in it, a row is made up. */
  readonly sample: Sample | undefined
  /** Stands in for the message while there is no sample. */
  readonly pending?: ReactNode
  readonly timeZone: string
  readonly hasCursor: boolean
  readonly onChange: (sink: SinkNode) => void
}

export function FirstRunChoice({ sink, onChange }: Pick<MessageFormProps, 'sink' | 'onChange'>): ReactNode {
  const t = useMessages(alertMessages)
  return (
    <Radio.Group
      label={t.firstRun}
      value={sink.firstRun ?? 'everything'}
      onChange={(chosen) => onChange({ ...sink, firstRun: chosen === 'from-now' ? chosen : undefined })}
    >
      <Stack gap={6} mt={2}>
        {FIRST_RUNS.map((value) => (
          <Radio key={value} size="xs" value={value} label={<Text span>{t[value]}</Text>} />
        ))}
      </Stack>
    </Radio.Group>
  )
}

export function MessageOptions(props: MessageFormProps & { columns: number }): ReactNode {
  const { sink, manifest, hasCursor, columns, onChange } = props
  const t = useMessages(alertMessages)
  const connectionText = useMessages(connectionMessages)
  const { options = {} } = sink
  const fields = optionFields(manifest.sink ?? {})
  const advanced = fields.filter((field) => field.advanced)
  const [open, setOpen] = useState(() => advanced.some(({ name }) => options[name] !== undefined))
  const faulty = faultyTableOptions(manifest.sink ?? {}, options)
  const sample = props.sample && asMapped(withSomeRow(props.sample), sink)

  function input(field: OptionField): ReactNode {
    const { name, multiline, defaultValue } = field
    const value = options[name] as OptionValues[string]
    const shared = {
      field,
      error: faulty.includes(name) ? connectionText.invalid : undefined,
      onChange: (given: unknown): void =>
        onChange({
          ...sink,
          options: tidyOptions({ ...options, [name]: given === '' ? undefined : (given ?? undefined) }),
        }),
    }
    const fallback = typeof defaultValue === 'number' ? String(defaultValue) : undefined
    return (
      <Box key={name} style={{ gridColumn: field.input === 'text' ? '1 / -1' : undefined }}>
        {multiline ? (
          <TemplateInput
            {...shared}
            value={String(value ?? '')}
            names={sample?.columns.map((column) => column.name) ?? []}
          />
        ) : (
          <OptionInput
            {...shared}
            value={Array.isArray(value) ? value.map(String) : value}
            fallback={field.input === 'list' ? t.afterEach : fallback}
          />
        )}
      </Box>
    )
  }
  const grid = { cols: columns, spacing: 'sm', verticalSpacing: 10 }
  return (
    <Stack gap={10}>
      <SimpleGrid {...grid}>
        {fields.filter((field) => !field.advanced).map(input)}
        {(hasCursor || sink.firstRun === 'from-now') && <FirstRunChoice sink={sink} onChange={onChange} />}
      </SimpleGrid>
      {advanced.length > 0 && (
        <Disclosure open={open} onChange={setOpen}>
          {connectionText.advanced}
        </Disclosure>
      )}
      {open && <SimpleGrid {...grid}>{advanced.map(input)}</SimpleGrid>}
    </Stack>
  )
}

/** The message that the sample makes, with the button that sends it as a test. */
export function SampleMessage(props: MessageFormProps): ReactNode {
  const { sink, manifest, timeZone, pending } = props
  const t = useMessages(alertMessages)
  const sample = props.sample && asMapped(withSomeRow(props.sample), sink)
  const own = sink.tables.find(({ source }) => source === props.sample?.table)?.options
  const filled = useFilled(tableOptions(sink.options, own))
  return (
    <MessagePreview
      manifest={manifest}
      connection={sink.connection}
      sample={sample && { ...sample, options: filled, timeZone }}
      madeUp={props.sample?.rows.length === 0}
    >
      {pending ?? (
        <Text c="dimmed" m="auto" ta="center">
          {t.noSample}
        </Text>
      )}
    </MessagePreview>
  )
}

/** A message sink's options, beside the message that they make. */
export function MessageForm(props: MessageFormProps): ReactNode {
  return (
    <Flex gap={28}>
      <Box flex={1} miw={0}>
        <MessageOptions {...props} columns={2} />
      </Box>
      <Box w="38%" flex="none">
        <SampleMessage {...props} />
      </Box>
    </Flex>
  )
}
