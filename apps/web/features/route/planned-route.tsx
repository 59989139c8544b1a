import { Box } from '@mantine/core'
import type { Route } from '@penstock/core'
import { IconDatabase } from '@tabler/icons-react'
import { useMemo, type ReactNode } from 'react'
import { seriesModelAt, usePlace, useTables, type Place } from '@/data/catalog.ts'
import { useJobParameters } from '@/data/job-parameters.ts'
import { useConnections } from '@/data/studio.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import { ErrorNotice, Loaded, LoadingRows } from '@/ui/loaded.tsx'
import { routeMessages } from './messages.ts'
import { planTables, type PlannedTable } from './planned-tables.ts'

export interface Plan {
  readonly source: Place
  readonly target: Place
  readonly tables: readonly PlannedTable[]
}

interface PlannedRouteProps {
  readonly route: Route
  readonly children: (plan: Plan) => ReactNode
}

function Planner({ route, source, target, children }: PlannedRouteProps & Omit<Plan, 'tables'>): ReactNode {
  const sourceTables = useTables(source)
  const targetTables = useTables(target, 'sink')
  const targetNames = target.manifest.names
  const takesPaths = seriesModelAt(source) === 'tree'
  const parameters = useJobParameters()
  const tables = useMemo(
    () =>
      planTables(route, {
        source: sourceTables.data,
        target: targetTables.data,
        targetNames,
        takesPaths,
        fill: parameters && ((name) => parameters.fillAll(name)),
      }),
    [route, sourceTables.data, targetTables.data, targetNames, takesPaths, parameters],
  )
  const failed = [sourceTables, targetTables].find(({ error }) => error)
  if (route.source.allTables && sourceTables.isPending) return <LoadingRows />
  // A job can still be edited while one of its databases is down.
  return (
    <>
      {failed && (
        <Box px="md" pt="sm">
          <ErrorNotice error={failed.error} onRetry={failed.refetch} />
        </Box>
      )}
      {children({ source, target, tables })}
    </>
  )
}

/** Lists the tables at both ends of a route and hands its children what a run would take. */
export function PlannedRoute({ route, children }: PlannedRouteProps): ReactNode {
  const t = useMessages(routeMessages)
  const source = usePlace(route.source)
  const target = usePlace(route.sink)
  return (
    <Loaded query={useConnections()}>
      {() =>
        source?.complete && target?.complete ? (
          <Planner route={route} source={source} target={target}>
            {children}
          </Planner>
        ) : (
          <Empty icon={IconDatabase} title={t.needsPlaces} description={t.needsPlacesHelp} />
        )
      }
    </Loaded>
  )
}
