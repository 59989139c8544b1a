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
import { useFeed } from './feed.ts'
import { routeMessages } from './messages.ts'
import { planTables, type PlannedTable } from './planned-tables.ts'

export interface SourcePlan {
  readonly source: Place
  readonly tables: readonly PlannedTable[]
}

export interface Plan {
  /** Absent where the tables come out of transforms, or from several nodes. */
  readonly source?: Place
  readonly target: Place
  readonly tables: readonly PlannedTable[]
}

interface PlannedRouteProps {
  readonly route: Route
  readonly children: (plan: Plan) => ReactNode
}

interface PlannerProps {
  readonly route: Route
  readonly source?: Place
  readonly target?: Place
  readonly children: (tables: readonly PlannedTable[]) => ReactNode
}

/** Lists the tables at whichever ends it is given. */
export function Planner({ route, source, target, children }: PlannerProps): ReactNode {
  const sourceTables = useTables(source)
  const targetTables = useTables(target, 'sink')
  const targetNames = target?.manifest.names
  const takesPaths = seriesModelAt(source) === 'tree'
  const definesTables = source?.manifest.source?.definesTables !== undefined
  const takesFiles = source?.manifest.levels.includes('folder')
  const parameters = useJobParameters()
  const tables = useMemo(
    () =>
      planTables(route, {
        source: sourceTables.data,
        target: targetTables.data,
        targetNames,
        takesPaths,
        takesFiles,
        definesTables,
        fill: parameters && ((name) => parameters.fillAll(name)),
      }),
    [route, sourceTables.data, targetTables.data, targetNames, takesPaths, takesFiles, definesTables, parameters],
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
      {children(tables)}
    </>
  )
}

/** Lists the tables at both ends of a route and hands its children what a run would take. */
export function PlannedRoute({ route, children }: PlannedRouteProps): ReactNode {
  const t = useMessages(routeMessages)
  const source = usePlace(route.source)
  const target = usePlace(route.sink)
  const isFed = useFeed() !== undefined && !source
  return (
    <Loaded query={useConnections()}>
      {() =>
        (isFed || source?.complete) && target?.complete ? (
          <Planner route={route} source={source} target={target}>
            {(tables) => children({ source, target, tables })}
          </Planner>
        ) : (
          <Empty icon={IconDatabase} title={t.needsPlaces} description={t.needsPlacesHelp} />
        )
      }
    </Loaded>
  )
}
