import { useWindowEvent } from '@mantine/hooks'
import { useReactFlow, useViewportStore } from '@xyflow/react'
import { useLayoutEffect, useMemo, useRef, type RefObject } from 'react'
import { flowId, type AnyNode, type Link } from './flow-elements.ts'
import { NODE, shifted, type Point } from './geometry.ts'
import { FIT } from './graph-frame.tsx'

const MARGIN = 56

/** The part of the canvas that shows. */
export interface View {
  readonly frame: RefObject<HTMLDivElement | null>
  /** The point at these fractions of its width and height. */
  readonly pointAt: (across: number, down: number) => Point
  /** Where the pointer is, while it is over the canvas. */
  readonly pointer: () => Point | undefined
  /** Pans as little as it takes to show a node at this position. */
  readonly reveal: (position: Point) => void
  /** These two wait until the edit that has just been made is drawn. */
  readonly fit: () => void
  readonly focus: (id: string) => void
  readonly elementOf: (id: string) => HTMLElement | undefined
}

/** How far `start`..`end` must move to lie within `least`..`most`. */
function nudge(start: number, end: number, least: number, most: number): number {
  return start < least ? least - start + MARGIN : end > most ? most - end - MARGIN : 0
}

/** What is in the middle stays there as the run panel opens and closes. */
function useKeptCentre(): void {
  const flow = useReactFlow()
  const height = useViewportStore((viewport) => viewport.height)
  const before = useRef(height)
  useLayoutEffect(() => {
    const { y, ...rest } = flow.getViewport()
    if (before.current > 0 && height !== before.current)
      void flow.setViewport({ ...rest, y: y + (height - before.current) / 2 })
    before.current = height
  }, [flow, height])
}

export function useView(): View {
  useKeptCentre()
  const flow = useReactFlow<AnyNode, Link>()
  const frame = useRef<HTMLDivElement>(null)
  const pointer = useRef<Point>(undefined)
  useWindowEvent('pointermove', ({ target, clientX: x, clientY: y }) => {
    pointer.current = target instanceof Node && frame.current?.contains(target) ? { x, y } : undefined
  })
  return useMemo(() => {
    const box = (): DOMRect => frame.current!.getBoundingClientRect()
    const elementOf = (id: string): HTMLElement | undefined =>
      frame.current?.querySelector<HTMLElement>(`[data-id="${flowId('card', id)}"]`) ?? undefined
    return {
      frame,
      elementOf,
      pointAt: (across, down) => {
        const { x, y, width, height } = box()
        return flow.screenToFlowPosition({ x: x + width * across, y: y + height * down })
      },
      pointer: () => pointer.current && flow.screenToFlowPosition(pointer.current),
      reveal: (position) => {
        const { left, right, top, bottom } = box()
        const start = flow.flowToScreenPosition(position)
        const end = flow.flowToScreenPosition(shifted(position, NODE.width, NODE.height))
        const { x, y, zoom } = flow.getViewport()
        void flow.setViewport({
          x: x + nudge(start.x, end.x, left, right),
          y: y + nudge(start.y, end.y, top, bottom),
          zoom,
        })
      },
      fit: () => void requestAnimationFrame(() => void flow.fitView(FIT)),
      focus: (id) => void requestAnimationFrame(() => elementOf(id)?.focus({ preventScroll: true })),
    }
  }, [flow])
}
