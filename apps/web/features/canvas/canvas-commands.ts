// What the pointer, the toolbar and the keys do to the job on the canvas.
import {
  inputsOf,
  linkRefusal,
  PenstockError,
  stemOf,
  type Edge,
  type JobDocument,
  type JobNode,
  type Localized,
  type Note,
} from '@penstock/core'
import { toastError } from '@/data/query-client.tsx'
import { tidyPositions } from './auto-layout.ts'
import { cornerOf, fragmentOf, isEmpty, offsetsOf, pasted, type Fragment } from './clipboard.ts'
import {
  centredOn,
  edgeUnder,
  freeSpot,
  NODE,
  nodeAt,
  PITCH,
  shifted,
  snapped,
  type Point,
  type Positions,
} from './geometry.ts'
import type { Slot } from './graph-actions.ts'
import {
  edgeTo,
  mergedSource,
  nextPort,
  selectionOf,
  sizeRefusal,
  spliced,
  withEdge,
  withNode,
  withNotes,
  without,
  withPositions,
  type Selection,
} from './graph-edits.ts'
import { freeId } from './ids.ts'
import { withTitles } from './node-title.ts'
import type { View } from './use-view.ts'

export interface CanvasState {
  readonly document: JobDocument
  readonly positions: Positions
  readonly selection: Selection
  readonly titleOf: (node: JobNode) => string
  readonly edit: (document: JobDocument) => void
  readonly select: (selection: Selection) => void
  readonly view: View
}

export function refuse(reason: Localized): void {
  toastError(new PenstockError('invalid', reason))
}

export class CanvasCommands {
  readonly #state: CanvasState

  constructor(state: CanvasState) {
    this.#state = state
  }

  /** The selected node, if there is just one. */
  get current(): JobNode | undefined {
    const { document, selection } = this.#state
    const selected = document.nodes.filter(({ id }) => selection.nodes.has(id))
    return selected.length === 1 ? selected[0] : undefined
  }

  /** Where there are nodes and notes. */
  get #taken(): Positions {
    const { document, positions } = this.#state
    return new Map([...positions, ...(document.notes ?? []).map((note) => [`note ${note.id}`, note] as const)])
  }

  /** Whether there was room. */
  #grow(document: JobDocument, selection: Selection): boolean {
    const refusal = sizeRefusal(document)
    if (refusal) refuse(refusal)
    else {
      this.#state.edit(document)
      this.#state.select(selection)
    }
    return !refusal
  }

  #spotFor(node: JobNode, slot: Slot | undefined): Point {
    const { positions, view } = this.#state
    if (!slot) return freeSpot(positions, centredOn(view.pointAt(node.kind === 'source' ? 0.14 : 0.5, 0.36)))
    if ('edge' in slot) {
      const [from, to] = [positions.get(slot.edge.from)!, positions.get(slot.edge.to)!]
      return snapped({ x: (from.x + to.x) / 2, y: to.y })
    }
    if (slot.at) return snapped(shifted(slot.at, 0, -NODE.height / 2))
    const lower = slot.port.port === 'out' ? 0 : PITCH.y
    return freeSpot(positions, shifted(positions.get(slot.port.node)!, PITCH.x, lower))
  }

  /** Gives the new node's id. */
  add(draft: JobNode, slot?: Slot, position = this.#spotFor(draft, slot)): string | undefined {
    const { document, view } = this.#state
    const node = { ...draft, id: freeId(stemOf(draft), document.nodes) }
    let grown = withNode(document, node, position)
    if (slot) grown = 'edge' in slot ? spliced(grown, node, slot.edge) : withEdge(grown, edgeTo(grown, slot.port, node))
    if (!this.#grow(grown, selectionOf({ nodes: [node.id] }))) return undefined
    view.reveal(grown.layout![node.id]!)
    return node.id
  }

  /** Adds a node after the selected one, where it can follow it. */
  append(draft: JobNode): string | undefined {
    const port = this.current && inputsOf(draft).length > 0 ? nextPort(this.#state.document, this.current) : undefined
    return this.add(draft, port && { port })
  }

  /** A transform goes into the edge under it, and a table into a source of its own place. */
  drop(draft: JobNode, point: Point): void {
    const { document, positions, edit } = this.#state
    const under = nodeAt(document, positions, point)
    const merged = under && mergedSource(under, draft)
    if (merged) return edit({ ...document, nodes: document.nodes.map((node) => (node === under ? merged : node)) })
    const position = centredOn(point)
    const edge = draft.kind === 'transform' ? edgeUnder(document, positions, position) : undefined
    const id = this.add(draft, edge && { edge }, position)
    if (id !== undefined) this.#state.view.focus(id)
  }

  refusalOf(edge: Edge): Localized | undefined {
    const { document, titleOf } = this.#state
    return linkRefusal(withTitles(document, titleOf), edge)
  }

  link(edge: Edge): void {
    const refusal = this.refusalOf(edge)
    if (refusal) refuse(refusal)
    else this.#grow(withEdge(this.#state.document, edge), this.#state.selection)
  }

  remove(selection = this.#state.selection): void {
    const { document, edit } = this.#state
    if (Object.values(selection).some(({ size }) => size > 0)) edit(without(document, selection))
    this.deselect()
  }

  copy(selection = this.#state.selection): Fragment | undefined {
    const fragment = fragmentOf(this.#state.document, selection)
    return isEmpty(fragment) ? undefined : fragment
  }

  /** At `corner`, by default in the middle of the window, or as far below as it takes to cover nothing. */
  paste(fragment: Fragment, corner = centredOn(this.#state.view.pointAt(0.4, 0.4))): void {
    const { document, view } = this.#state
    const spot = freeSpot(this.#taken, corner, offsetsOf(fragment))
    const result = pasted(document, fragment, spot)
    if (this.#grow(result.document, result.selection)) view.reveal(spot)
  }

  duplicate(selection = this.#state.selection): void {
    const fragment = this.copy(selection)
    if (fragment) this.paste(fragment, cornerOf(fragment))
  }

  selectAll(): void {
    const { document, select } = this.#state
    select(selectionOf({ nodes: document.nodes.map(({ id }) => id), notes: document.notes?.map(({ id }) => id) }))
  }

  deselect(): void {
    this.#state.select(selectionOf({}))
  }

  tidy(): void {
    const { document, edit, view } = this.#state
    edit(withPositions(document, tidyPositions(document)))
    view.fit()
  }

  addNote(): void {
    const { document, view } = this.#state
    const { notes = [] } = document
    const note = { id: freeId('note', notes), text: '', ...freeSpot(this.#taken, view.pointAt(0.36, 0.14)) }
    if (this.#grow(withNotes(withPositions(document), [...notes, note]), selectionOf({ notes: [note.id] })))
      view.reveal(note)
  }

  changeNote(changed: Note): void {
    const { document, edit } = this.#state
    edit({ ...document, notes: document.notes?.map((note) => (note.id === changed.id ? changed : note)) })
  }
}
