import { Anchor, Button, Stack, Text } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import {
  findByName,
  fitName,
  repeatedNames,
  type Manifest,
  type Route,
  type SinkTable,
  type TableMapping,
  type TableOptions,
} from '@penstock/core'
import { IconPlus } from '@tabler/icons-react'
import { hashKey } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { StorageFacts } from '@/features/catalog/table-facts.tsx'
import { ROLE_OPTIONS } from '@/features/roles/role-model.ts'
import { columnNamesOf } from '@/features/route/planned-tables.ts'
import { withSinkTable } from '@/features/route/route-edits.ts'
import { useMapping, type TableInRoute } from '@/features/route/use-mapping.ts'
import { TableOptionsForm } from '@/features/table-options/table-options-form.tsx'
import {
  compressionsOf,
  defaultFormat,
  faultyTableOptions,
  keptOptions,
  shownFields,
  tidyOptions,
} from '@/features/table-options/table-options.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog, FormDialog } from '@/ui/dialog.tsx'
import { ErrorNotice, LoadingRows } from '@/ui/loaded.tsx'
import { Notice, ProblemNotice } from '@/ui/notice.tsx'
import { Section } from '@/ui/section.tsx'
import { storageMessages } from './messages.ts'
import { ExampleFolder, PartitionLines } from './partition-lines.tsx'
import { isComplete, nameOf, NEW_LINE, partitionLines, partitionOf } from './partition-model.ts'

const MAX_PARTITIONS = 16
const TYPING_PAUSE_MS = 500
const WIDTH = 820

type Storage = Pick<SinkTable, 'options' | 'partitions'>

interface StorageDialogProps extends TableInRoute {
  readonly manifest: Manifest
  /** The settings are the node's, and `table` only offers its columns. */
  readonly forAll?: boolean
  readonly onApply: (route: Route) => void
  readonly onClose: () => void
}

/** What would fail the table with the settings as they now stand. */
function useProblems({ table, ...subject }: TableInRoute, storage: Storage | undefined): TableMapping['problems'] {
  const [text] = useDebouncedValue(storage && JSON.stringify(storage), TYPING_PAUSE_MS)
  const { options, partitions } = JSON.parse(text ?? '{}') as Storage
  const writing = { ...table.writing, source: table.name, options, partitions }
  return useMapping({ ...subject, table: { ...table, writing } }, text !== undefined).data?.problems ?? []
}

function StorageForm({
  title,
  mapping,
  error,
  ...props
}: StorageDialogProps & { title: string; mapping?: TableMapping; error: Error | null }): ReactNode {
  const { route, table, manifest, forAll, onApply, onClose } = props
  const t = useMessages(storageMessages)
  const { sink } = route
  const side = manifest.sink ?? {}
  // Its tables are laid out by their keys, not as files.
  const isKeyed = manifest.sink?.idempotent && !manifest.seriesModel
  const own: Storage = (forAll ? sink : table.writing) ?? {}
  const existing = !forAll && mapping?.exists ? mapping.target : undefined
  const keys = existing && (existing.partitionKeys ?? [])
  const listed = own.partitions ?? sink.partitions ?? []
  const [options, setOptions] = useState(own.options ?? {})
  const [lines, setLines] = useState(() => partitionLines(listed, keys))

  const shared: TableOptions = (!forAll && sink.options) || {}
  const sharedFormat =
    shared['format'] ??
    defaultFormat(side) ??
    (own.options?.['format'] || mapping?.exists ? undefined : mapping?.target.files?.format)
  const format = existing?.files?.format ?? options['format'] ?? sharedFormat
  const inherited = {
    compression: existing ? undefined : compressionsOf(side, format)?.[0],
    ...shared,
    format: sharedFormat,
  }
  const fields = shownFields(side, format, options).filter(
    ({ name }) =>
      (!existing || name !== 'format') && !(ROLE_OPTIONS.has(name) && (!forAll || sink.options?.[name] === undefined)),
  )
  const names = columnNamesOf(manifest)
  const repeated = repeatedNames(lines.filter(isComplete).map((line) => fitName(nameOf(line), names).toLowerCase()))
  const faulty = faultyTableOptions(side, tidyOptions(options))
  const sound = faulty.length === 0 && repeated.length === 0 && lines.every(isComplete)

  // A key that is mapped needs no entry, but one that has it keeps it, for when the table is created anew.
  const partitions = lines.filter(({ kind, name }) => kind !== 'mapped' || findByName(listed, name)).map(partitionOf)
  const follows = hashKey(partitions) === hashKey((!forAll && sink.partitions) || [])
  const storage: Storage = { options: keptOptions(options, side, format), partitions: follows ? undefined : partitions }
  const problems = useProblems(props, sound && !forAll ? storage : undefined)
  const apply = (changes: Storage): void =>
    onApply(forAll ? { ...route, sink: { ...sink, ...changes } } : withSinkTable(route, table.name, changes))

  const add = !existing && (
    <Button
      variant="default"
      flex="none"
      leftSection={<IconPlus size={15} />}
      disabled={lines.length >= MAX_PARTITIONS}
      onClick={() => setLines([...lines, NEW_LINE])}
    >
      {t.add}
    </Button>
  )
  const ownRoles = Object.fromEntries(Object.entries(own.options ?? {}).filter(([name]) => ROLE_OPTIONS.has(name)))
  const useShared = !forAll && (own.options ?? own.partitions) && (
    <Anchor
      component="button"
      type="button"
      fz="sm"
      onClick={() => apply({ options: tidyOptions(ownRoles), partitions: undefined })}
    >
      {t.useShared}
    </Anchor>
  )
  return (
    <FormDialog
      title={title}
      width={WIDTH}
      canSubmit={sound}
      aside={useShared}
      onSubmit={() => apply(storage)}
      onClose={onClose}
    >
      {forAll && !manifest.sink?.messages && (
        <Text c="dimmed">{manifest.seriesModel ? t.allSeriesHelp : isKeyed ? t.allKeyedHelp : t.allHelp}</Text>
      )}
      {existing && (
        <Notice tone="accent">
          <Stack gap={4}>
            {isKeyed ? t.keyedExistsHelp(existing.primaryKey.join(', ')) : t.existsHelp}
            <StorageFacts table={existing} />
          </Stack>
        </Notice>
      )}
      <TableOptionsForm
        fields={fields}
        options={options}
        inherited={inherited}
        faulty={faulty}
        columns={3}
        onChange={(changed) =>
          setOptions(
            changed['format'] === options['format']
              ? changed
              : (keptOptions(changed, side, changed['format'] ?? sharedFormat) ?? {}),
          )
        }
      />
      {manifest.sink?.partitions && keys?.length !== 0 && (
        <Stack mt={6} pt="sm" style={{ borderTop: '1px solid var(--line)' }}>
          <Section title={t.partitions} description={existing ? t.keysHelp : t.partitionsHelp} action={add}>
            <PartitionLines
              lines={lines}
              columns={mapping?.source.columns ?? []}
              names={names}
              fixed={existing !== undefined}
              repeated={repeated}
              onChange={setLines}
            />
            {lines.length > 0 && <ExampleFolder table={table.target} lines={lines} names={names} />}
          </Section>
        </Stack>
      )}
      <ErrorNotice error={error} />
      {sound && problems.map((problem) => <ProblemNotice key={problem.message.en} problem={problem} />)}
    </FormDialog>
  )
}

/** How a table, or every table, is kept in files: its format, its files' size and its partitions. */
export function StorageDialog(props: StorageDialogProps): ReactNode {
  const t = useMessages(storageMessages)
  const { data, error } = useMapping(props)
  const ofAll = props.manifest.sink?.messages ? t.sending : t.storageOfAll
  const title = props.forAll ? ofAll : t.storageOf(props.table.name)
  // The form also opens after a failure, since these settings may be its cause.
  if (data ?? error) return <StorageForm {...props} title={title} mapping={data} error={error} />
  return (
    <Dialog title={title} width={WIDTH} onClose={props.onClose}>
      <LoadingRows />
    </Dialog>
  )
}
