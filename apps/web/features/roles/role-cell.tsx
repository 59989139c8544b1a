import { Anchor, Skeleton } from '@mantine/core'
import type { SinkNode } from '@penstock/core'
import type { ReactNode } from 'react'
import { useTableSchema } from '@/data/catalog.ts'
import { useFeed } from '@/features/route/feed.ts'
import type { Plan } from '@/features/route/planned-route.tsx'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { useSettled } from '@/ui/use-settled.ts'
import { roleMessages } from './messages.ts'
import { followsSource, hasRoles, namesIn, readRoles, type SeriesModel } from './role-model.ts'
import { sinkOptionsOf } from './series-model.ts'

interface RoleCellProps {
  readonly plan: Plan
  readonly sink: SinkNode
  readonly table: PlannedTable
  readonly model: SeriesModel
  readonly onEdit: () => void
}

/** On a table's line: the fields that are its time and its device, which open its mapping. */
export function RoleCell({ plan, sink, table, model, onEdit }: RoleCellProps): ReactNode {
  const t = useMessages(roleMessages)
  const options = sinkOptionsOf(sink, table)
  const asks = !hasRoles(model, options) && !table.reading.pattern && !table.missing
  const arriving = useFeed()?.tables.find(({ name }) => name === table.name)?.schema
  const { data = arriving, error } = useTableSchema(plan.source, table.reading, useSettled() && asks)
  if (asks && plan.source && !data && !error) return <Skeleton h={10} w={72} />
  const follows = asks && data && followsSource(model, data)
  const usual = asks && data ? readRoles(model, data, table.writing?.fields, options).time : []
  const time = usual.length > 0 ? usual : namesIn(model, options, 'time')
  const lacksTime = time.length === 0 && !plan.source?.manifest.seriesModel && !arriving?.series
  const names = [...time, ...namesIn(model, options, 'device'), ...namesIn(model, options, 'tag')]
  return (
    <Anchor
      component="button"
      type="button"
      fz="xs"
      truncate
      c={lacksTime ? 'var(--warn)' : undefined}
      aria-label={t.rolesOf(table.name)}
      onClick={onEdit}
    >
      {lacksTime ? t.noTime : (!follows && names.join(' · ')) || t.asInSource}
    </Anchor>
  )
}
