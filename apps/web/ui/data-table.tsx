import { VisuallyHidden } from '@mantine/core'
import { useVirtualizer } from '@tanstack/react-virtual'
import Link from 'next/link'
import { useRef, type ReactNode } from 'react'
import classes from './data-table.module.css'
import layout from './layout.module.css'

export interface Column<Row> {
  readonly title: string
  /** Drawn in place of the title, which stays as the column's name; null draws nothing. */
  readonly heading?: ReactNode
  /** Pixels, or a share of what is left such as `2fr`. */
  readonly width: number | `${number}fr`
  readonly align?: 'end'
  readonly cell: (row: Row) => ReactNode
}

interface DataTableProps<Row> {
  readonly label: string
  readonly rows: readonly Row[]
  readonly columns: readonly Column<Row>[]
  readonly keyOf?: (row: Row) => string | number
  readonly rowHeight?: number
  readonly headHeight?: number
}

const GAP = 12
const PADDING = 16
const LEAST_SHARE = 80

/** A table with a fixed head that draws only the rows in view. */
export function DataTable<Row>(props: DataTableProps<Row>): ReactNode {
  const { label, rows, columns, keyOf, rowHeight = 38, headHeight = 30 } = props
  const scroller = useRef<HTMLDivElement>(null)
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    paddingStart: headHeight,
    overscan: 6,
  })
  const tracks = columns.map(({ width }) => (typeof width === 'number' ? `${width}px` : `minmax(0, ${width})`))
  const minWidth = columns.reduce(
    (sum, { width }) => sum + GAP + (typeof width === 'number' ? width : LEAST_SHARE),
    2 * PADDING - GAP,
  )
  return (
    <div ref={scroller} className={layout.scroll} style={{ flexBasis: 'auto', scrollPaddingTop: headHeight }}>
      <div
        role="table"
        aria-label={label}
        aria-rowcount={rows.length + 1}
        className={classes.table}
        style={{ '--columns': tracks.join(' '), height: virtualizer.getTotalSize(), minWidth }}
      >
        <div role="row" aria-rowindex={1} className={classes.head} style={{ height: headHeight }}>
          {columns.map(({ title, heading = title, align }, place) => (
            <div key={place} role="columnheader" className={classes.cell} data-align={align}>
              {heading ?? <VisuallyHidden>{title}</VisuallyHidden>}
            </div>
          ))}
        </div>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index]
          if (row === undefined) return null
          return (
            <div
              key={keyOf?.(row) ?? index}
              role="row"
              aria-rowindex={index + 2}
              className={classes.body}
              style={{ top: start, height: rowHeight }}
            >
              {columns.map(({ cell, align }, place) => (
                <div key={place} role="cell" className={classes.cell} data-align={align}>
                  {cell(row)}
                </div>
              ))}
            </div>
          )
        })}
      </div>
    </div>
  )
}

export function RowLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} prefetch={false} className={classes.rowLink}>
      {children}
    </Link>
  )
}
