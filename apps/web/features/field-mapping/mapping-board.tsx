import { Group, Text, Title } from '@mantine/core'
import type { TableMapping } from '@penstock/core'
import { useVirtualizer } from '@tanstack/react-virtual'
import { useRef, useState, type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { moveFocusByArrows } from '@/ui/arrow-keys.ts'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import classes from './board.module.css'
import { takesField, type FieldModel, type TargetRow } from './field-model.ts'
import { SourceField, TargetField } from './field-rows.tsx'
import { fieldMappingMessages } from './messages.ts'
import { useLinkDrag, type GapPoint } from './use-link-drag.ts'

/** Every row has this height, so a line's ends follow from two indexes and nothing is measured. */
const ROW_HEIGHT = 32

export interface Picked {
  readonly source?: string
  readonly target?: string
}

interface MappingBoardProps {
  readonly model: FieldModel
  readonly mapping: TableMapping
  readonly automatic: boolean
  readonly picked: Picked
  readonly onPick: (picked: Picked) => void
  /** Without a target, the source becomes a new field. */
  readonly onLink: (source: string, target?: string) => void
  readonly onEdit: (target: TargetRow) => void
  readonly onRemove: (target: TargetRow) => void
}

const middleOf = (index: number): number => (index + 0.5) * ROW_HEIGHT

function curve(fromIndex: number, { x, y }: GapPoint): string {
  const from = middleOf(fromIndex)
  return `M0 ${from} C${x / 2} ${from} ${x / 2} ${y} ${x} ${y}`
}

interface ColumnHeadProps {
  readonly title: string
  readonly table: string
  readonly searchLabel: string
  readonly search: string
  readonly onSearch: (search: string) => void
}

function ColumnHead({ title, table, searchLabel, search, onSearch }: ColumnHeadProps): ReactNode {
  const t = useMessages(fieldMappingMessages)
  return (
    <Group gap={6} wrap="nowrap">
      <Title order={3} flex="none">
        {title}
      </Title>
      <Text size="xs" c="dimmed" flex={1} title={table} truncate>
        {table}
      </Text>
      <SearchInput
        label={searchLabel}
        placeholder={t.search}
        variant="filled"
        w={104}
        flex="none"
        value={search}
        onChange={onSearch}
      />
    </Group>
  )
}

/** Two columns of fields joined by lines. Only the rows in view, and the lines that cross it, are drawn. */
export function MappingBoard({
  model,
  mapping,
  automatic,
  picked,
  onPick,
  onLink,
  onEdit,
  onRemove,
}: MappingBoardProps): ReactNode {
  const t = useMessages(fieldMappingMessages)
  const { exists } = mapping
  const scroller = useRef<HTMLDivElement>(null)
  const gap = useRef<SVGSVGElement>(null)
  const [sourceSearch, setSourceSearch] = useState('')
  const [targetSearch, setTargetSearch] = useState('')
  const sources = matching(model.sources, sourceSearch, ({ name }) => name)
  const targets = matching(model.targets, targetSearch, ({ name }) => name)
  const sourceIndexes = new Map(sources.map(({ name }, index) => [name, index]))

  const virtualizer = useVirtualizer({
    count: Math.max(sources.length, targets.length + (exists ? 0 : 1)),
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingEnd: 10,
    overscan: 4,
  })
  const inView = virtualizer.getVirtualItems()
  const first = inView[0]?.index ?? 0
  const last = inView.at(-1)?.index ?? 0
  const height = virtualizer.getTotalSize()

  function landing({ x, y }: GapPoint): TargetRow | 'new' | undefined {
    if (x < 80 || y < 0) return undefined
    const row = targets[Math.floor(y / ROW_HEIGHT)]
    if (!row) return exists ? undefined : 'new'
    return takesField(row) ? row : undefined
  }
  const [drag, press] = useLinkDrag({
    scroller,
    gap,
    onDrop: ({ source, at }) => {
      const target = landing(at)
      if (target) onLink(source, target === 'new' ? undefined : target.name)
    },
  })
  const underDrag = drag && landing(drag.at)

  return (
    <>
      <div className={classes.head}>
        <ColumnHead
          title={t.sourceFields}
          table={mapping.source.name}
          searchLabel={t.searchSources}
          search={sourceSearch}
          onSearch={setSourceSearch}
        />
        <span />
        <ColumnHead
          title={t.targetFields}
          table={mapping.target.name}
          searchLabel={t.searchTargets}
          search={targetSearch}
          onSearch={setTargetSearch}
        />
      </div>
      <div ref={scroller} className={classes.scroller}>
        <div className={classes.board} style={{ height }} data-dragging={drag ? true : undefined}>
          <div role="list" aria-label={t.sourceFields} onKeyDown={moveFocusByArrows} className={classes.side}>
            {inView.map(({ index, start }) => {
              const row = sources[index]
              if (!row) return null
              const isPicked = row.name === picked.source
              return (
                <SourceField
                  key={row.name}
                  row={row}
                  top={start}
                  picked={isPicked}
                  onPick={() => onPick({ ...picked, source: isPicked ? undefined : row.name })}
                  onPress={(event) => press(row.name, event)}
                />
              )
            })}
          </div>
          <svg
            ref={gap}
            className={classes.lines}
            height={height}
            viewBox={`0 0 100 ${height}`}
            preserveAspectRatio="none"
            data-automatic={automatic || undefined}
            aria-hidden
          >
            {targets.map(({ name, partition, field = partition, warnings }, to) => {
              const from = sourceIndexes.get(field?.source ?? '')
              if (from === undefined || Math.max(from, to) < first || Math.min(from, to) > last) return null
              const isPicked = name === picked.target || field?.source === picked.source
              return (
                <path
                  key={name}
                  d={curve(from, { x: 100, y: middleOf(to) })}
                  data-link
                  data-lossy={warnings.length > 0 || undefined}
                  data-picked={isPicked || undefined}
                />
              )
            })}
            {drag && <path d={curve(sourceIndexes.get(drag.source) ?? 0, drag.at)} data-picked />}
          </svg>
          <div role="list" aria-label={t.targetFields} onKeyDown={moveFocusByArrows} className={classes.side}>
            {inView.map(({ index, start }) => {
              const row = targets[index]
              if (!row) return null
              const isPicked = row.name === picked.target
              return (
                <TargetField
                  key={row.name}
                  row={row}
                  top={start}
                  exists={exists}
                  picked={isPicked}
                  underDrag={row === underDrag}
                  onPick={() => onPick({ ...picked, target: isPicked ? undefined : row.name })}
                  onEdit={() => onEdit(row)}
                  onRemove={() => onRemove(row)}
                />
              )
            })}
            {!exists && (drag || model.targets.length === 0) && (
              <div
                role="listitem"
                className={classes.newField}
                style={{ top: targets.length * ROW_HEIGHT }}
                data-drop={underDrag === 'new' || undefined}
              >
                {drag ? t.dropToAdd : t.noTargetFields}
              </div>
            )}
          </div>
        </div>
      </div>
    </>
  )
}
