import { useVirtualizer } from '@tanstack/react-virtual'
import { useRef, type ReactNode } from 'react'
import { moveFocusByArrows } from './arrow-keys.ts'
import layout from './layout.module.css'

interface VirtualListProps<Item> {
  readonly label: string
  readonly items: readonly Item[]
  readonly rowHeight: number
  readonly keyOf: (item: Item) => string | number
  readonly children: (item: Item) => ReactNode
}

/** A list that draws only the rows in view. */
export function VirtualList<Item>({ label, items, rowHeight, keyOf, children }: VirtualListProps<Item>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  })
  return (
    <div ref={scroller} className={layout.scroll}>
      <div
        role="list"
        aria-label={label}
        onKeyDown={moveFocusByArrows}
        style={{ position: 'relative', height: virtualizer.getTotalSize() }}
      >
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const item = items[index]
          if (item === undefined) return null
          return (
            <div
              key={keyOf(item)}
              role="listitem"
              aria-setsize={items.length}
              aria-posinset={index + 1}
              style={{ position: 'absolute', insetInline: 0, top: start, height: rowHeight }}
            >
              {children(item)}
            </div>
          )
        })}
      </div>
    </div>
  )
}
