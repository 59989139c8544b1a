import type { JobDocument } from '@penstock/core'
import type { Run } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { JobParameters, type Filled } from '@/data/job-parameters.ts'
import { useRunDocument } from '@/features/runs/run-queries.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { Tag } from '@/ui/tag.tsx'
import { FilledText } from './filled-text.tsx'
import { parameterMessages } from './messages.ts'

interface Row {
  readonly name: string
  readonly written: string
  readonly filled: Filled
  readonly given?: boolean
}

function ValuesTable({ run, document }: { run: Run; document: JobDocument }): ReactNode {
  const t = useMessages(parameterMessages)
  const { timeZone } = document.settings
  const inputs = { ...run.inputs, time: Date.parse(run.inputs.time), jobId: run.jobId, runId: run.id }
  const parameters = new JobParameters(document.parameters, timeZone, inputs)
  const written = new Map([
    ...parameters.declared.map(({ name, value }) => [name, value] as const),
    ...Object.entries(inputs.parameters),
  ])
  const rows: Row[] = [
    { name: t.time, written: timeZone, filled: parameters.preview('$[yyyy-MM-dd HH:mm:ss]') },
    ...[...written].map(([name, value]) => ({
      name,
      written: value,
      filled: parameters.preview(`\${${name}}`),
      given: Object.hasOwn(inputs.parameters, name),
    })),
  ]
  const columns: Column<Row>[] = [
    { title: t.name, width: '1fr', cell: ({ name }) => <Clipped>{name}</Clipped> },
    { title: t.valueInRun, width: '2fr', cell: ({ filled }) => <FilledText filled={filled} lines={1} /> },
    {
      title: t.value,
      width: '2fr',
      cell: (row) => (
        <>
          <Clipped dimmed>{row.written}</Clipped>
          {row.given && <Tag tone="accent">{t.given}</Tag>}
        </>
      ),
    },
  ]
  return <DataTable label={t.parameters} rows={rows} columns={columns} rowHeight={32} />
}

/** The time that a run counted from, and the values that its parameters had. */
export function RunParameters({ run }: { run: Run }): ReactNode {
  return <Loaded query={useRunDocument(run.id)}>{(document) => <ValuesTable run={run} document={document} />}</Loaded>
}
