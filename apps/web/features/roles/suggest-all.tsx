import { Anchor, Loader } from '@mantine/core'
import { tableOptions, type Route, type TableSchema } from '@penstock/core'
import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { seriesModelAt } from '@/data/catalog.ts'
import { useJobParameters } from '@/data/job-parameters.ts'
import { useFeed } from '@/features/route/feed.ts'
import type { Plan } from '@/features/route/planned-route.tsx'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import { withSinkTable } from '@/features/route/route-edits.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { useLatest } from '@/ui/use-latest.ts'
import { roleMessages } from './messages.ts'
import { followsSource, hasRoles, readRoles, writeRoles, type SeriesModel } from './role-model.ts'
import { seriesModelOf, sinkOptionsOf } from './series-model.ts'
import { suggestRoles } from './suggest-roles.ts'

const TABLES_AT_ONCE = 4

interface SuggestAllProps {
  readonly plan: Plan
  readonly route: Route
  readonly onChange: (route: Route) => void
}

function withoutRoles({ plan, route: { sink } }: SuggestAllProps): { table: PlannedTable; model: SeriesModel }[] {
  if (seriesModelAt(plan.source) && seriesModelAt(plan.target)) return []
  return plan.tables.flatMap((table) => {
    const model = seriesModelOf(plan.target, sink, table)
    const isOpen = model && !table.missing && !table.reading.pattern && !hasRoles(model, sinkOptionsOf(sink, table))
    return isOpen ? [{ table, model }] : []
  })
}

/** Gives the suggested roles to every table that has none yet. */
export function SuggestAll(props: SuggestAllProps): ReactNode {
  const t = useMessages(roleMessages)
  const parameters = useJobParameters()
  const latest = useLatest(props)
  const open = withoutRoles(props)
  const feed = useFeed()

  async function describeAll(): Promise<Map<string, TableSchema>> {
    const { source } = props.plan
    if (!source) return new Map(feed?.tables.flatMap(({ name, schema }) => (schema ? [[name, schema]] : [])))
    const { connection, namespace, options: shared, manifest } = source
    const schemas = new Map<string, TableSchema>()
    const waiting = open.values()
    const work = async (): Promise<void> => {
      for (const { table } of waiting) {
        const { name, query, options } = table.reading
        const reading = { name, query, options: tableOptions(shared, options) }
        const body = { ...namespace, table: parameters?.fillAll(reading, manifest.sql) ?? reading }
        schemas.set(name, await api.describeTable({ params: { id: connection.id }, body }))
      }
    }
    await Promise.all(Array.from({ length: TABLES_AT_ONCE }, work))
    return schemas
  }
  function apply(schemas: ReadonlyMap<string, TableSchema>): void {
    const now = latest.current
    if (!now) return
    let { route } = now
    for (const { table, model } of withoutRoles(now)) {
      const source = schemas.get(table.name)
      if (!source || source.unreadable || followsSource(model, source)) continue
      const roles = suggestRoles(readRoles(model, source, table.writing?.fields, {}), source)
      route = withSinkTable(route, table.name, writeRoles(roles, source, table.writing?.options))
    }
    now.onChange(route)
  }
  const suggest = useMutation({ mutationFn: describeAll, onSuccess: apply })
  if (open.length === 0) return null
  if (suggest.isPending) return <Loader size={11} ml="auto" />
  return (
    <Anchor component="button" type="button" fz="xs" ml="auto" flex="none" onClick={() => suggest.mutate()}>
      {t.suggestAll(open.length)}
    </Anchor>
  )
}
