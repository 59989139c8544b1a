import type { Localized } from '@penstock/core'
import type { ConnectionLineComponentProps, HandleBounds } from '@xyflow/react'
import { createContext, use, type ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import type { AnyNode } from './flow-elements.ts'
import { curvePath, type Point, type Port } from './geometry.ts'
import classes from './graph.module.css'

/** Why a link from the port could not end at the point. */
export const RefusalAtContext = createContext<(start: Port, point: Point) => Localized | undefined>(() => undefined)

export function portOf(node: Pick<AnyNode, 'data'>, handle: HandleBounds): Port {
  return { node: node.data.id, port: handle.id ?? '', side: handle.type === 'source' ? 'output' : 'input' }
}

/** The link that is being drawn. Over a node that it may not join, it says why. */
export function DraftLink({
  fromNode,
  fromHandle,
  fromX,
  fromY,
  toX,
  toY,
}: ConnectionLineComponentProps<AnyNode>): ReactNode {
  const { locale } = useLocale()
  const start = portOf(fromNode, fromHandle)
  const [from, to] = [
    { x: fromX, y: fromY },
    { x: toX, y: toY },
  ]
  const refusal = use(RefusalAtContext)(start, to)
  const path = start.side === 'output' ? curvePath(from, to) : curvePath(to, from)
  return (
    <>
      <path className={classes.draft} data-refused={refusal ? '' : undefined} d={path} />
      {refusal && (
        <foreignObject x={toX + 12} y={toY + 14} width={260} height={120}>
          <div className={classes.reason}>{refusal[locale]}</div>
        </foreignObject>
      )}
    </>
  )
}
