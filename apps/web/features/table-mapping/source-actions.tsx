// What can be done to one table of a source, in the wizard's table mapping or the source's own panel.
import type { Route, SourceTable } from '@penstock/core'
import { IconAdjustmentsHorizontal } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { seriesModelAt, type Place } from '@/data/catalog.ts'
import { readingMessages } from '@/features/reading/messages.ts'
import { ReadingMark } from '@/features/reading/reading-mark.tsx'
import { isDefined, type PlannedTable } from '@/features/route/planned-tables.ts'
import { withSelection } from '@/features/route/route-edits.ts'
import { shardMessages } from '@/features/shards/messages.ts'
import { tableOptionMessages } from '@/features/table-options/messages.ts'
import { readsPaths } from '@/features/table-options/table-options.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import { tableMappingMessages } from './messages.ts'
import type { OpenSourceDialog } from './source-dialog.tsx'

/** "Every table but one" can only be said by listing the rest. */
export function withoutTable(route: Route, tables: readonly PlannedTable[], table: PlannedTable): Route {
  const allTables = route.source.allTables && (table.kind !== 'table' || table.missing || isDefined(table.reading))
  const rest = tables.filter((other) => other !== table)
  const implied = rest.filter(({ kind, missing }) => allTables && kind === 'table' && !missing)
  return withSelection(route, {
    allTables,
    names: new Set(rest.map(({ name }) => name)),
    implied: new Set(implied.map(({ name }) => name)),
  })
}

export function dialogOf(place: Place, table: SourceTable): OpenSourceDialog & { readonly table: SourceTable } {
  const { query, pattern, filter } = table
  if (seriesModelAt(place) && pattern === undefined) return { kind: 'series', table }
  // A query, pattern or filter that files cannot have must still be within reach, to be changed.
  if (query ?? pattern ?? filter) return { kind: 'source', table }
  if (place.manifest.source?.definesTables) return { kind: 'define', table }
  return { kind: readsPaths(place.manifest) ? 'reading' : 'source', table }
}

interface SourceActionProps {
  readonly place: Place
  readonly table: PlannedTable
  readonly onOpen: (dialog: OpenSourceDialog) => void
}

export function SourceMark({ place, table, onOpen }: SourceActionProps): ReactNode {
  const dialog = dialogOf(place, table.reading)
  if (dialog.kind !== 'reading' || table.missing) return null
  return <ReadingMark place={place} table={table.reading} onFix={() => onOpen(dialog)} />
}

export function EditSourceButton({ place, table: { name, reading }, onOpen }: SourceActionProps): ReactNode {
  const t = useMessages(tableMappingMessages)
  const { editPattern } = useMessages(shardMessages)
  const { settingsOf } = useMessages(readingMessages)
  const { edit } = useMessages(tableOptionMessages)
  const dialog = dialogOf(place, reading)
  const ofSql = reading.pattern ? editPattern : reading.query ? t.editQuery : t.optionsOf
  const label = (dialog.kind === 'source' ? ofSql : dialog.kind === 'define' ? edit : settingsOf)(name)
  return <IconButton icon={IconAdjustmentsHorizontal} label={label} onClick={() => onOpen(dialog)} />
}
