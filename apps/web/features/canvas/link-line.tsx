import { formatCount } from '@penstock/core'
import { IconPlus, IconTrash } from '@tabler/icons-react'
import { BaseEdge, EdgeLabelRenderer, type EdgeProps } from '@xyflow/react'
import { use, useState, type ReactNode } from 'react'
import { formatBrief } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import type { Link } from './flow-elements.ts'
import { curvePath, GAP } from './geometry.ts'
import { beside, GraphActionsContext } from './graph-actions.ts'
import { selectionOf } from './graph-edits.ts'
import classes from './graph.module.css'
import { HoverButton } from './hover-button.tsx'
import { edgeKey } from './marks.ts'
import { canvasMessages } from './messages.ts'

/** More digits would not fit between two nodes. */
const MOST_IN_FULL = 999_999

export function LinkLine({ sourceX, sourceY, targetX, targetY, data, selected }: EdgeProps<Link>): ReactNode {
  const t = useMessages(canvasMessages)
  const { locale } = useLocale()
  const actions = use(GraphActionsContext)
  const [hovered, setHovered] = useState(false)
  const { edge, rows, rate, failed, mark, aimedAt } = data
  const middle = { x: (sourceX + targetX) / 2, y: (sourceY + targetY) / 2 }
  const level = Math.abs(sourceY - targetY) < 40
  // A short link that bends only a little passes too close to the names of ports to hold a second line.
  const cramped = level && Math.abs(sourceY - targetY) > 4 && targetX - sourceX < 2 * GAP.x
  return (
    // React passes the pointer's events on from the tools, though they are drawn elsewhere.
    <g
      className={classes.link}
      data-live={rate !== undefined || undefined}
      data-failed={failed || undefined}
      data-mark={mark}
      data-lit={aimedAt || selected || (actions && hovered) || undefined}
      onPointerEnter={({ buttons }) => setHovered(buttons === 0)}
      onPointerLeave={() => setHovered(false)}
    >
      <BaseEdge path={curvePath({ x: sourceX, y: sourceY }, { x: targetX - 4, y: targetY })} />
      <path className={classes.arrow} d={`M${targetX},${targetY} l-7,-4 v8 z`} />
      {rows !== undefined && (
        <text className={classes.rows} x={middle.x} y={middle.y} dy={level ? -7 : 4}>
          <title>{t.rows(rows)}</title>
          {rows > MOST_IN_FULL ? formatBrief(rows, locale) : formatCount(rows)}
        </text>
      )}
      {rate !== undefined && !cramped && (
        <text className={classes.rate} x={middle.x} y={middle.y} dy={level ? 15 : 17}>
          {t.perSecond(formatBrief(rate, locale))}
        </text>
      )}
      {actions && (hovered || selected) && (
        <EdgeLabelRenderer>
          <div className={`${classes.linkTools} nodrag nopan`} style={{ left: middle.x, top: middle.y }}>
            <HoverButton
              icon={IconPlus}
              label={t.insert}
              onClick={(button) => actions.offer({ edge }, beside(button))}
            />
            <HoverButton
              icon={IconTrash}
              label={t.unlink}
              onClick={() => actions.remove(selectionOf({ edges: [edgeKey(edge)] }))}
            />
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  )
}
