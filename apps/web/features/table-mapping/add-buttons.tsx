import { Button } from '@mantine/core'
import type { SourceTable } from '@penstock/core'
import { IconAsterisk, IconCode, IconFilePlus, IconPlus, type TablerIcon } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { seriesModelAt } from '@/data/catalog.ts'
import { readingMessages } from '@/features/reading/messages.ts'
import type { SourcePlan } from '@/features/route/planned-route.tsx'
import { shardMessages } from '@/features/shards/messages.ts'
import { tableOptionMessages } from '@/features/table-options/messages.ts'
import { readsPaths } from '@/features/table-options/table-options.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { tableMappingMessages } from './messages.ts'

interface AddButtonsProps {
  readonly plan: SourcePlan
  readonly onAddTables: () => void
  /** With the table to start from, which has no name yet. */
  readonly onAdd: (table: SourceTable) => void
}

/** The ways in which the source's tables can be added. */
export function AddButtons({ plan: { source, tables }, onAddTables, onAdd }: AddButtonsProps): ReactNode {
  const t = useMessages(tableMappingMessages)
  const { addFiles } = useMessages(readingMessages)
  const { addPattern } = useMessages(shardMessages)
  const { define, readyMade } = useMessages(tableOptionMessages)
  const fromFiles = readsPaths(source.manifest)
  const button = (Icon: TablerIcon, label: string, start?: Partial<SourceTable>): ReactNode => (
    <Button variant="default" leftSection={<Icon size={15} />} onClick={() => onAdd({ name: '', ...start })}>
      {label}
    </Button>
  )
  const first = (label: string, onClick: () => void): ReactNode => (
    <Button variant={tables.length === 0 ? 'filled' : 'default'} leftSection={<IconPlus size={15} />} onClick={onClick}>
      {label}
    </Button>
  )
  if (source.manifest.source?.definesTables) {
    return (
      <>
        {first(define, () => onAdd({ name: '' }))}
        <Button variant="default" onClick={onAddTables}>
          {readyMade}
        </Button>
      </>
    )
  }
  return (
    <>
      {first(t.addTables, onAddTables)}
      {source.manifest.source?.queries && button(IconCode, t.addQuery, { query: '' })}
      {fromFiles || seriesModelAt(source) === 'tree'
        ? button(fromFiles ? IconFilePlus : IconAsterisk, addFiles)
        : button(IconAsterisk, addPattern, { pattern: '' })}
    </>
  )
}
