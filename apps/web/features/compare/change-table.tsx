import type { JobNode } from '@penstock/core'
import { useVirtualizer } from '@tanstack/react-virtual'
import { useMemo, useRef, type ReactNode } from 'react'
import type { Mark } from '@/features/canvas/marks.ts'
import { NodeIcon } from '@/features/canvas/node-icon.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import layout from '@/ui/layout.module.css'
import { Tag } from '@/ui/tag.tsx'
import classes from './compare.module.css'
import type { Line } from './describe.ts'
import { compareMessages } from './messages.ts'
import { wordDifference, type Parts } from './word-difference.ts'

export const MARK_TONES = { added: 'good', changed: 'warn', removed: 'bad' } as const

export interface Section {
  readonly title: string
  readonly node?: JobNode
  readonly mark?: Mark
  readonly lines: readonly Line[]
}

const ROW_HEIGHT = 30

function Side({ parts, as: Marked }: { parts: Parts | undefined; as: 'del' | 'ins' }): ReactNode {
  if (!parts) {
    return (
      <div role="cell" className={classes.absent}>
        —
      </div>
    )
  }
  return (
    <div role="cell" className={classes.value}>
      {parts.start}
      {parts.own && <Marked>{parts.own}</Marked>}
      {parts.end}
    </div>
  )
}

function LineCells({ line: { setting, before, after } }: { line: Line }): ReactNode {
  const [old, now] = wordDifference(before ?? '', after ?? '')
  return (
    <>
      <div role="rowheader" className={classes.setting}>
        {setting}
      </div>
      <Side as="del" parts={before === undefined ? undefined : old} />
      <Side as="ins" parts={after === undefined ? undefined : now} />
    </>
  )
}

/** Old beside new. It draws only the rows in view, each as tall as its text. */
export function ChangeTable({ sections }: { sections: readonly Section[] }): ReactNode {
  const t = useMessages(compareMessages)
  const scroller = useRef<HTMLDivElement>(null)
  const rows = useMemo(() => sections.flatMap((section) => [section, ...section.lines]), [sections])
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    overscan: 8,
  })
  return (
    <div ref={scroller} className={layout.scroll} tabIndex={0}>
      <div
        role="table"
        aria-label={t.changes}
        aria-rowcount={rows.length + 1}
        style={{ position: 'relative', height: virtualizer.getTotalSize() }}
      >
        <div role="row" aria-rowindex={1} className={classes.head}>
          {[t.setting, t.before, t.after].map((heading) => (
            <div key={heading} role="columnheader">
              {heading}
            </div>
          ))}
        </div>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index]!
          return (
            <div
              key={index}
              ref={virtualizer.measureElement}
              data-index={index}
              role="row"
              aria-rowindex={index + 2}
              className={classes.line}
              style={{ top: start }}
            >
              {'lines' in row ? (
                <div role="rowheader" className={classes.section}>
                  {row.node && <NodeIcon node={row.node} size={16} />}
                  <Clipped>{row.title}</Clipped>
                  {row.mark && <Tag tone={MARK_TONES[row.mark]}>{t[row.mark]}</Tag>}
                </div>
              ) : (
                <LineCells line={row} />
              )}
            </div>
          )
        })}
      </div>
    </div>
  )
}
