import { useEffect, useEffectEvent, useState, type PointerEvent as ReactPointerEvent, type RefObject } from 'react'

/** A pointer's place over the gap between the columns: `x` runs from 0 to 100 across it, `y` is in pixels. */
export interface GapPoint {
  readonly x: number
  readonly y: number
}

export interface LinkDrag {
  readonly source: string
  readonly at: GapPoint
}

interface Press {
  readonly source: string
  readonly clientX: number
  readonly clientY: number
}

interface LinkDragOptions {
  readonly scroller: RefObject<HTMLElement | null>
  readonly gap: RefObject<Element | null>
  readonly onDrop: (drag: LinkDrag) => void
}

/** Less than this is a click. */
const LEAST_DRAG = 5
const SCROLL_EDGE = 24
/** Pixels a second, for each pixel that the pointer is past the edge. */
const SCROLL_RATE = 25

/** Pointer events rather than the browser's drag and drop, which ends when a virtual row scrolls out of the page. */
export function useLinkDrag({
  scroller,
  gap,
  onDrop,
}: LinkDragOptions): readonly [drag: LinkDrag | undefined, press: (source: string, event: ReactPointerEvent) => void] {
  const [press, setPress] = useState<Press>()
  const [drag, setDrag] = useState<LinkDrag>()
  const drop = useEffectEvent(onDrop)

  useEffect(() => {
    const view = scroller.current
    if (!press || !view) return undefined
    let pointer: PointerEvent | undefined
    const current = (): LinkDrag | undefined => {
      const box = gap.current?.getBoundingClientRect()
      if (!pointer || !box) return undefined
      return {
        source: press.source,
        at: { x: (100 * (pointer.clientX - box.left)) / box.width, y: pointer.clientY - box.top },
      }
    }
    const end = (): void => {
      setPress(undefined)
      setDrag(undefined)
    }
    // Scrolling goes by the clock, so a busy page takes bigger steps instead of longer.
    let lastTick = performance.now()
    const scrollAtEdges = setInterval(() => {
      const seconds = (performance.now() - lastTick) / 1_000
      lastTick = performance.now()
      if (!pointer) return
      const { top, bottom } = view.getBoundingClientRect()
      const beyond =
        Math.min(0, pointer.clientY - top - SCROLL_EDGE) + Math.max(0, pointer.clientY - bottom + SCROLL_EDGE)
      if (beyond !== 0) view.scrollBy(0, beyond * SCROLL_RATE * seconds)
    }, 16)

    const listening = new AbortController()
    const { signal } = listening
    addEventListener(
      'pointermove',
      (event) => {
        if (pointer || Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) >= LEAST_DRAG)
          pointer = event
        setDrag(current())
      },
      { signal },
    )
    addEventListener(
      'pointerup',
      (event) => {
        const { top, bottom, right } = view.getBoundingClientRect()
        const last = current()
        if (last && event.clientY >= top && event.clientY <= bottom && event.clientX <= right) drop(last)
        end()
      },
      { signal },
    )
    addEventListener('pointercancel', end, { signal })
    addEventListener('keydown', (event) => event.key === 'Escape' && end(), { signal })
    view.addEventListener('scroll', () => setDrag(current()), { signal })
    return () => {
      clearInterval(scrollAtEdges)
      listening.abort()
    }
  }, [press, scroller, gap])

  return [drag, (source, { button, clientX, clientY }) => button === 0 && setPress({ source, clientX, clientY })]
}
