import { ActionIcon, Button, Menu, Text } from '@mantine/core'
import { manifestOf } from '@penstock/connectors/manifests'
import { problemText, readsIncrementally, type CursorStatus, type JobDocument } from '@penstock/core'
import {
  IconArrowBackUp,
  IconDots,
  IconFlag,
  IconRefresh,
  IconRepeat,
  IconRipple,
  IconSearch,
  IconCalendarRepeat,
} from '@tabler/icons-react'
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { useMemo, useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { useJobParameters } from '@/data/job-parameters.ts'
import { jobProblems, useConnections } from '@/data/studio.ts'
import { catalogMessages } from '@/features/catalog/messages.ts'
import { cursorMessages } from '@/features/cursor/messages.ts'
import { routeMessages } from '@/features/route/messages.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { useTargetName } from '@/features/runs/use-target-name.ts'
import { TableName } from '@/features/shards/table-name.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice, Loaded } from '@/ui/loaded.tsx'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { Tag } from '@/ui/tag.tsx'
import { CursorActionDialog, type CursorActionKind, type CursorTask } from './cursor-action-dialog.tsx'
import { watermarkMessages } from './messages.ts'

interface CursorAction {
  readonly kind: CursorActionKind
  readonly icon: typeof IconFlag
  /** Whether it would do anything for a table. */
  readonly fits: (status: CursorStatus) => boolean
}

const ACTIONS: readonly CursorAction[] = [
  { kind: 'retry-rejected', icon: IconRepeat, fits: ({ rejectedWaiting }) => rejectedWaiting > 0 },
  { kind: 'adopt', icon: IconFlag, fits: ({ canAdopt }) => canAdopt },
  { kind: 'reload', icon: IconCalendarRepeat, fits: ({ sends }) => !sends },
  { kind: 'reset', icon: IconArrowBackUp, fits: () => true },
]

interface WatermarksProps {
  readonly document: JobDocument
  /** The job's latest run that has ended. The watermarks are read again when it changes. */
  readonly endedRunId: string | undefined
  readonly starter: RunStarter
}

function Notes({ status: { unindexed, rejectedWaiting, canAdopt, sends } }: { status: CursorStatus }): ReactNode {
  const t = useMessages(watermarkMessages)
  return (
    <>
      {rejectedWaiting > 0 && <Tag tone="bad">{t.waiting(rejectedWaiting)}</Tag>}
      {canAdopt && !sends && <Tag tone="accent">{t.adoptable}</Tag>}
      {unindexed.length > 0 && (
        <Tag tone="warn" title={t.unindexedIn(unindexed.includes('source'), unindexed.includes('target'))}>
          {t.unindexed}
        </Tag>
      )}
    </>
  )
}

interface WatermarkTableProps extends WatermarksProps {
  readonly statuses: readonly CursorStatus[]
  readonly query: UseQueryResult<CursorStatus[]>
}

function WatermarkTable({ document, starter, statuses, query }: WatermarkTableProps): ReactNode {
  const t = useMessages(watermarkMessages)
  const { cursor } = useMessages(cursorMessages)
  const { targetTable } = useMessages(routeMessages)
  const catalog = useMessages(catalogMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const [search, setSearch] = useState('')
  const [task, setTask] = useState<CursorTask>()
  const connections = useConnections().data
  const isSeries = document.nodes
    .filter((node) => node.kind === 'source')
    .filter(readsIncrementally)
    .every((source) =>
      connections?.some(({ id, connector }) => id === source.connection && manifestOf(connector).seriesModel),
    )
  const targetName = useTargetName(document)
  const byTable = useMemo(() => [...Map.groupBy(statuses, ({ table }) => table).values()].flat(), [statuses])
  const shown = matching(byTable, search, ({ table, shard = '' }) => `${table} ${shard}`)

  const allSend = statuses.every(({ sends }) => sends)
  const labelOf = (kind: CursorActionKind, sends: boolean): string => (sends && kind === 'adopt' ? t.skip : t[kind])

  function ask(kind: CursorActionKind, chosen: readonly CursorStatus[]): void {
    const all = chosen.length === statuses.length && chosen.length > 1
    const tables = all ? undefined : [...new Set(chosen.map(({ table }) => table))]
    setTask({
      kind,
      tables,
      sharded: chosen.some(({ shard }) => shard),
      fansOut: targetName !== undefined,
      sends: chosen.some(({ sends }) => sends),
    })
  }
  function nextRead({ problem, readsFrom, sends }: CursorStatus): ReactNode {
    if (sends === 'nothing-yet') return <Clipped>{t.startsFromNow}</Clipped>
    if (!problem && isSeries && readsFrom !== undefined) return <Clipped>{t.fromEachDevice}</Clipped>
    if (!problem) return <Clipped>{readsFrom === undefined ? t.everything : t.from(readsFrom)}</Clipped>
    return (
      <Text size="xs" c="var(--bad)" lineClamp={2} lh={1.25} title={problemText(problem, locale)}>
        {problem.message[locale]}
      </Text>
    )
  }
  const menu = (status: CursorStatus): ReactNode => (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon aria-label={t.actionsFor(status.shard ?? status.table)} disabled={starter.busy}>
          <IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {ACTIONS.filter(({ fits }) => fits(status)).map(({ kind, icon: Icon }) => (
          <Menu.Item key={kind} leftSection={<Icon size={15} />} onClick={() => ask(kind, [status])}>
            {labelOf(kind, status.sends !== undefined)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  )
  const targetColumn: Column<CursorStatus> = {
    title: targetTable,
    width: '3fr',
    cell: (status) => <Clipped>{targetName?.(status)}</Clipped>,
  }
  const columns: Column<CursorStatus>[] = [
    { title: t.table, width: '4fr', cell: ({ table, shard }) => <TableName name={table} shard={shard} /> },
    ...(targetName ? [targetColumn] : []),
    { title: cursor, width: '2fr', cell: (status) => <Clipped>{status.cursor}</Clipped> },
    {
      title: t.watermark,
      width: '4fr',
      cell: ({ watermark, problem }) => <Clipped dimmed={!watermark}>{watermark ?? (problem ? '–' : t.none)}</Clipped>,
    },
    { title: t.nextRun, width: '5fr', cell: nextRead },
    { title: t.notes, width: 150, cell: (status) => <Notes status={status} /> },
    { title: t.actions, heading: null, width: 26, cell: menu },
  ]

  return (
    <>
      <div className={layout.bar}>
        <SearchInput label={catalog.searchTables} value={search} onChange={setSearch} w={170} />
        <IconButton
          icon={IconRefresh}
          label={common.refresh}
          loading={query.isFetching}
          onClick={() => void query.refetch()}
        />
        <Text size="xs" c="dimmed" ml="auto" flex="none">
          {t.forAll}
        </Text>
        {ACTIONS.filter(({ fits }) => statuses.some(fits)).map(({ kind, icon: Icon, fits }) => (
          <Button
            key={kind}
            variant="default"
            leftSection={<Icon size={15} />}
            disabled={starter.busy}
            onClick={() => ask(kind, statuses.filter(fits))}
          >
            {labelOf(kind, allSend)}
          </Button>
        ))}
      </div>
      <ErrorNotice error={query.error} onRetry={query.refetch} />
      {shown.length === 0 ? (
        <Empty icon={IconSearch} title={common.noMatch} />
      ) : (
        <DataTable
          label={t.watermarks}
          rows={shown}
          columns={columns}
          keyOf={({ table, shard, sink, target }) => JSON.stringify([table, shard, sink, target])}
        />
      )}
      <div className={layout.footer}>
        <Clipped dimmed>{allSend ? t.sentHelp : isSeries ? t.deviceHelp : t.help}</Clipped>
      </div>
      {task && (
        <CursorActionDialog
          task={task}
          timeZone={document.settings.timeZone}
          starter={starter}
          onClose={() => setTask(undefined)}
        />
      )}
    </>
  )
}

/** Where each incremental table and shard stands, and the runs that change that. */
export function Watermarks(props: WatermarksProps): ReactNode {
  const t = useMessages(watermarkMessages)
  const { locale } = useLocale()
  const { document, endedRunId } = props
  const connections = useConnections().data
  const [problem] = useMemo(() => jobProblems(document, connections), [document, connections])
  const jobId = useJobParameters()?.inputs.jobId
  const query = useQuery({
    queryKey: ['cursors', jobId, document, endedRunId],
    queryFn: () => api.listCursors({ body: { document, jobId } }),
    enabled: !problem,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  })
  if (problem) return <Empty icon={IconRipple} title={t.notReady} description={problem.message[locale]} />
  return (
    <Loaded query={query}>
      {(statuses) =>
        statuses.length === 0 ? (
          <Empty icon={IconRipple} title={t.noTables} />
        ) : (
          <WatermarkTable {...props} statuses={statuses} query={query} />
        )
      }
    </Loaded>
  )
}
