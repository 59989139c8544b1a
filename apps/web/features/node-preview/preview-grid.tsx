import { clamp } from '@mantine/hooks'
import { typeText, type PortPreview } from '@penstock/core'
import { useVirtualizer } from '@tanstack/react-virtual'
import { memo, useCallback, useEffect, useMemo, useRef, type ReactNode } from 'react'
import { CellValue } from '@/features/catalog/cell-value.tsx'
import { isNumber } from '@/features/series/chart-model.ts'
import { startColumnDrag } from '@/features/sql-editor/column-drag.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import layout from '@/ui/layout.module.css'
import { ColumnHeading } from './column-heading.tsx'
import type { ColumnMarks } from './column-marks.ts'
import classes from './preview.module.css'

const HEAD_HEIGHT = 84
const ROW_HEIGHT = 26
const CHARACTER_WIDTH = 7.7
const ROWS_MEASURED = 30

// Scrolling draws only what comes into view.
const Value = memo(CellValue)
const Heading = memo(ColumnHeading)

function widthsOf({ columns, rows, profiles }: PortPreview): number[] {
  const first = rows.slice(0, ROWS_MEASURED)
  return columns.map(({ name }, place) => {
    const longest = Math.max(name.length, ...first.map((row) => row[place]?.length ?? 0))
    const digits = `${profiles[place]?.distinct}${profiles[place]?.nulls}`.length
    const ofProfile = 100 + digits * 8
    return Math.ceil(clamp(22 + longest * CHARACTER_WIDTH, ofProfile, 240))
  })
}

/** The least scroll that shows a column, and those up to `last` that fit, with none cut at the left edge. */
function startFor(widths: readonly number[], place: number, last: number, room: number): number | undefined {
  if (place < 0 || room === 0) return undefined
  const end = widths.slice(0, last + 1).reduce((sum, width) => sum + width, 0)
  let start = 0
  for (let first = 0; first < place && end - start > room; first++) start += widths[first]!
  return start
}

interface PreviewGridProps {
  readonly label: string
  readonly port: PortPreview
  readonly marks: ColumnMarks
  /** The column to bring into view. */
  readonly focus: string | undefined
  /** It was asked for by name. */
  readonly found: string | undefined
  /** Types are spelt as the target does. */
  readonly native: boolean
  readonly draggable: boolean
}

/** Draws only the rows and the columns in view. */
export function PreviewGrid({ label, port, marks, focus, found, native, draggable }: PreviewGridProps): ReactNode {
  const { locale } = useLocale()
  const { columns, rows, profiles, unreadable } = port
  const scroller = useRef<HTMLDivElement>(null)
  const widths = useMemo(() => widthsOf(port), [port])
  const down = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: HEAD_HEIGHT,
    overscan: 5,
  })
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (place) => widths[place]!,
    // Sizes are estimated again only when this function changes.
    getItemKey: useCallback((place: number) => `${place} ${widths[place]}`, [widths]),
    overscan: 2,
  })
  const focused = columns.findIndex(({ name }) => name === focus)
  let last = focused
  while (marks.has(columns[last]?.name ?? '') && marks.has(columns[last + 1]?.name ?? '')) last++
  const start = startFor(widths, focused, last, down.scrollRect?.width ?? 0)
  useEffect(() => {
    if (start !== undefined) scroller.current!.scrollLeft = start
  }, [start, focus])

  const inView = across.getVirtualItems().map(({ index, start: left, size }) => {
    const column = columns[index]!
    const shared = {
      'aria-colindex': index + 1,
      'data-mark': marks.get(column.name),
      style: { left, width: size },
    }
    return { index, column, shared }
  })
  return (
    <div ref={scroller} className={layout.scroll} tabIndex={0}>
      <div
        role="table"
        aria-label={label}
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length}
        className={classes.grid}
        data-scrolled={Boolean(across.scrollOffset) || undefined}
        style={{ width: across.getTotalSize(), minWidth: `calc(100% + ${start ?? 0}px)`, height: down.getTotalSize() }}
      >
        <div role="row" aria-rowindex={1} className={classes.head} style={{ height: HEAD_HEIGHT }}>
          {inView.map(({ index, column, shared }) => (
            <div
              key={index}
              {...shared}
              role="columnheader"
              className={classes.heading}
              data-found={column.name === found || undefined}
              draggable={draggable}
              onDragStart={(event) => startColumnDrag(event, column.name)}
            >
              <Heading
                column={column}
                type={native ? column.nativeType : typeText(column.type)}
                profile={profiles[index]}
                mark={marks.get(column.name)}
              />
            </div>
          ))}
        </div>
        {down.getVirtualItems().map(({ index: place, start: top }) => {
          const reason = unreadable?.find(({ row }) => row === place)?.reason[locale]
          return (
            <div
              key={place}
              role="row"
              aria-rowindex={place + 2}
              className={classes.line}
              data-unreadable={reason}
              title={reason}
              style={{ top, height: ROW_HEIGHT }}
            >
              {inView.map(({ index, column, shared }) => (
                <div
                  key={index}
                  {...shared}
                  role="cell"
                  className={classes.cell}
                  data-number={isNumber(column.type) || undefined}
                >
                  <Value value={rows[place]![index] ?? null} />
                </div>
              ))}
            </div>
          )
        })}
      </div>
    </div>
  )
}
