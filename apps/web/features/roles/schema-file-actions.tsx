import { Box, Button, CloseButton, FileButton } from '@mantine/core'
import { PenstockError, say, tableOptions, toProblem, type Route, type TableSchema } from '@penstock/core'
import { parseFileName } from '@penstock/formats/options'
import { parseSchemaFile, printSchemaFile } from '@penstock/formats/tsfile-schema'
import { IconFileExport, IconFileImport } from '@tabler/icons-react'
import { useMutation } from '@tanstack/react-query'
import { useRef, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import type { Place } from '@/data/catalog.ts'
import { useJobParameters } from '@/data/job-parameters.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { withSinkTable, withSourceTable } from '@/features/route/route-edits.ts'
import type { TableInRoute } from '@/features/route/use-mapping.ts'
import { readsPaths, tidyOptions } from '@/features/table-options/table-options.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { download } from '@/ui/download.ts'
import { ProblemNotice } from '@/ui/notice.tsx'
import { useLatest } from '@/ui/use-latest.ts'
import { roleMessages } from './messages.ts'
import type { Roles } from './role-model.ts'
import { fromSchemaFile, readOptionsFor, toSchemaFile } from './schema-file.ts'
import { sinkOptionsOf } from './series-model.ts'

const MAX_SCHEMA_BYTES = 1 << 20

interface SchemaFileSubject extends TableInRoute {
  /** Absent where the rows are not read straight from a source. */
  readonly place: Place | undefined
  readonly source: TableSchema
  readonly roles: Roles
  readonly onChange: (route: Route) => void
}

/** The buttons that import and export a table's schema file, and why the last of them failed. */
export function useSchemaFile(subject: SchemaFileSubject): { buttons: ReactNode; failure: ReactNode } {
  const t = useMessages(roleMessages)
  const common = useMessages(commonMessages)
  const parameters = useJobParameters()
  const fill = <Value,>(value: Value): Value => parameters?.fillAll(value) ?? value
  const clearChoice = useRef<() => void>(null)
  const latest = useLatest(subject)
  const { route, table, place, source, roles } = subject

  async function importFile(file: File, from: Place): Promise<void> {
    if (file.size > MAX_SCHEMA_BYTES) {
      throw new PenstockError(
        'invalid',
        say(`${file.name} is over 1 MB, so it is no schema file.`, `${file.name} 超过 1 MB，不是 schema 文件。`),
        say(
          'Choose the file that has table_name and source_columns.',
          '请选择含有 table_name 和 source_columns 的文件。',
        ),
      )
    }
    const schema = parseSchemaFile(await file.text(), file.name)
    const reading = readOptionsFor(schema, table.reading.options)
    const described = await api.describeTable({
      params: { id: from.connection.id },
      body: { ...from.namespace, table: fill({ name: table.name, options: tableOptions(from.options, reading) }) },
    })
    if (described.unreadable) throw PenstockError.from(described.unreadable)
    const { fields, options, types } = fromSchemaFile(schema, described)
    const now = latest.current
    if (!now) return
    const read = withSourceTable(now.route, { ...now.table.reading, options: tidyOptions({ ...reading, types }) })
    now.onChange(withSinkTable(read, table.name, { fields, options: { ...now.table.writing?.options, ...options } }))
  }
  function exportFile(): void {
    const { stem } = parseFileName(table.target)
    const reading = fill(tableOptions(place?.options, table.reading.options))
    const writing = fill({ tableName: stem, ...sinkOptionsOf(route.sink, table) })
    download(`${stem}.schema`, printSchemaFile(toSchemaFile(fill(roles), source, reading, writing)))
  }
  const action = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: async (file?: File) => (file && place ? importFile(file, place) : exportFile()),
  })

  const buttons = place && readsPaths(place.manifest) && (
    <>
      <FileButton
        resetRef={clearChoice}
        inputProps={{ 'aria-label': t.schemaFile }}
        onChange={(file) => {
          if (file) action.mutate(file)
          clearChoice.current?.()
        }}
      >
        {(opens) => (
          <Button {...opens} variant="default" leftSection={<IconFileImport size={15} />} loading={action.isPending}>
            {t.import}
          </Button>
        )}
      </FileButton>
      <Button variant="default" leftSection={<IconFileExport size={15} />} onClick={() => action.mutate(undefined)}>
        {t.export}
      </Button>
    </>
  )
  const failure = action.error && (
    <Box px="md" pt={8} fz="xs">
      <ProblemNotice
        problem={toProblem(action.error)}
        action={<CloseButton size="sm" aria-label={common.close} onClick={action.reset} />}
      />
    </Box>
  )
  return { buttons, failure }
}
