import type { Edge, Note } from '@penstock/core'
import { createContext } from 'react'
import type { Point, Port } from './geometry.ts'
import type { Selection } from './graph-edits.ts'

/** Where a node that is yet to be chosen will go: after a port, perhaps at a point, or into an edge. */
export type Slot = { readonly port: Port; readonly at?: Point } | { readonly edge: Edge }

/** What the controls on nodes, notes and edges do. It never changes, so it never redraws them. */
export interface GraphActions {
  readonly open: (id: string) => void
  readonly duplicate: (selection: Selection) => void
  readonly remove: (selection: Selection) => void
  /** Asks which node to put there, in a list that opens at `anchor`, on the screen. */
  readonly offer: (slot: Slot, anchor: Point) => void
  readonly changeNote: (note: Note) => void
}

/** Absent where the graph is only shown. */
export const GraphActionsContext = createContext<GraphActions | undefined>(undefined)

/** Where a list opens for the button that was pressed. */
export function beside(element: Element): Point {
  const { right, top } = element.getBoundingClientRect()
  return { x: right, y: top }
}
