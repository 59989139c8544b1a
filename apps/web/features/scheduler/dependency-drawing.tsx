import { Graph, layout } from '@dagrejs/dagre'
import type { ScheduledJob } from '@penstock/studio/contract'
import { IconCircleDashed } from '@tabler/icons-react'
import Link from 'next/link'
import { useEffect, useMemo, useRef, type ReactNode } from 'react'
import { statusMessages } from '@/features/runs/messages.ts'
import { StatusIcon } from '@/features/runs/status.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import type { Chain, Dependency } from './dependencies.ts'
import { schedulerMessages } from './messages.ts'
import classes from './scheduler.module.css'

const BOX = { width: 176, height: 46 }
const MARGIN = 16

interface Point {
  readonly x: number
  readonly y: number
}

interface Drawing {
  readonly size: { readonly width?: number; readonly height?: number }
  readonly boxes: readonly (Point & { readonly id: string })[]
  readonly paths: readonly string[]
}

/** From the side of one box to the side of another, by the bends that keep it clear of the rest. */
function pathOf(from: Point, bends: readonly Point[], to: Point): string {
  const way = Math.sign(to.x - from.x)
  const points = [
    { ...from, x: from.x + (way * BOX.width) / 2 },
    ...bends,
    { ...to, x: to.x - way * (BOX.width / 2 + 2) },
  ]
  const curves = points.slice(1).map(({ x, y }, index) => {
    const last = points[index]!
    return `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}`
  })
  return `M${points[0]!.x},${points[0]!.y} ${curves.join(' ')}`
}

function draw(dependencies: readonly Dependency[]): Drawing {
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: 52, nodesep: 14, marginx: MARGIN, marginy: MARGIN })
  for (const { from, to } of dependencies)
    graph
      .setNode(from, { ...BOX })
      .setNode(to, { ...BOX })
      .setEdge(from, to, {})
  layout(graph)
  const centre = (id: string): Point => graph.node(id) as Point
  const { width, height } = graph.graph() as Drawing['size']
  return {
    size: { width, height },
    boxes: graph
      .nodes()
      .map((id) => ({ id, x: centre(id).x, y: centre(id).y }))
      .toSorted((a, b) => a.x - b.x || a.y - b.y),
    paths: dependencies.map(({ from, to }) => {
      const bends = (graph.edge(from, to) as { points: Point[] }).points.slice(1, -1)
      return pathOf(centre(from), bends.length > 1 ? bends : [], centre(to))
    }),
  }
}

export interface DrawingProps {
  readonly jobs: readonly ScheduledJob[]
  readonly chain: Chain
  readonly current?: string
}

export function DependencyDrawing({ jobs, chain: { dependencies, cycle }, current }: DrawingProps): ReactNode {
  const t = useMessages(schedulerMessages)
  const statuses = useMessages(statusMessages)
  const scroller = useRef<HTMLDivElement>(null)
  // The list is read again every few seconds, and seldom with other dependencies.
  const outline = JSON.stringify(dependencies)
  const { size, boxes, paths } = useMemo(() => draw(JSON.parse(outline) as Dependency[]), [outline])
  const byId = new Map(jobs.map((job) => [job.jobId, job]))
  useEffect(() => {
    const [view, box] = [scroller.current, boxes.find(({ id }) => id === current)]
    if (view && box) view.scrollTo(box.x - view.clientWidth / 2, box.y - view.clientHeight / 2)
  }, [boxes, current])

  return (
    <div ref={scroller} role="group" aria-label={t.graphOf} className={classes.graph}>
      <div style={size}>
        <svg {...size} aria-hidden>
          <marker
            id="dependency-arrow"
            viewBox="0 0 8 8"
            refX={7}
            refY={4}
            markerWidth={5}
            markerHeight={5}
            orient="auto"
          >
            <path d="M0,0 8,4 0,8z" fill="context-stroke" />
          </marker>
          {paths.map((path, index) => (
            <path
              key={index}
              d={path}
              className={classes.wire}
              data-cycle={cycle.has(dependencies[index]!) || undefined}
              markerEnd="url(#dependency-arrow)"
            />
          ))}
        </svg>
        {boxes.map(({ id, x, y }) => {
          const job = byId.get(id)
          const status = job?.lastRuns[0]?.status
          return (
            <Link
              key={id}
              href={`/scheduler/${id}`}
              prefetch={false}
              className={classes.box}
              style={{ ...BOX, left: x - BOX.width / 2, top: y - BOX.height / 2 }}
              aria-current={id === current || undefined}
            >
              {status ? <StatusIcon status={status} /> : <IconCircleDashed size={15} color="var(--wire)" aria-hidden />}
              <span>
                <Clipped>{job?.jobName}</Clipped>
                <Clipped dimmed>
                  {[job?.schedule?.enabled ? t.on : t.off, status && statuses[status]].filter(Boolean).join(' · ')}
                </Clipped>
              </span>
            </Link>
          )
        })}
      </div>
    </div>
  )
}
