import type { JobDocument, JobNode } from '@penstock/core'
import { useReactFlow } from '@xyflow/react'
import { useShortcuts, type Shortcut } from '@/ui/use-shortcuts.ts'
import type { CanvasCommands } from './canvas-commands.ts'
import { beside, type GraphActions } from './graph-actions.ts'
import { nextPort } from './graph-edits.ts'
import { KEYS } from './shortcuts.tsx'
import { useClipboard } from './use-clipboard.ts'
import type { View } from './use-view.ts'

interface CanvasKeys {
  /** False while a node's panel covers the canvas. */
  readonly enabled: boolean
  readonly job: JobDocument
  readonly commands: CanvasCommands
  readonly actions: GraphActions
  readonly view: View
  readonly onSearch: () => void
  readonly onHelp: () => void
}

export function useCanvasKeys({ enabled, job, commands, actions, view, onSearch, onHelp }: CanvasKeys): void {
  const flow = useReactFlow()
  const focusedNode = ({ target }: KeyboardEvent): JobNode | undefined =>
    job.nodes.find(({ id }) => view.elementOf(id) === target)

  function open(event: KeyboardEvent): boolean {
    // On a button or a link, Enter is that one's.
    const node = event.target === document.body ? commands.current : focusedNode(event)
    if (node) actions.open(node.id)
    return node !== undefined
  }
  function addNext(event: KeyboardEvent): void {
    const node = commands.current ?? focusedNode(event)
    const port = node && nextPort(job, node)
    if (port) actions.offer({ port }, beside(view.elementOf(node.id)!))
    else onSearch()
  }
  const handlers: Record<keyof typeof KEYS, Shortcut[1]> = {
    searchPalette: onSearch,
    addNext,
    openSelected: open,
    addNote: () => commands.addNote(),
    remove: () => commands.remove(),
    duplicate: () => commands.duplicate(),
    selectAll: () => commands.selectAll(),
    deselect: () => commands.deselect(),
    tidy: () => commands.tidy(),
    fit: view.fit,
    zoomIn: () => flow.zoomIn(),
    zoomOut: () => flow.zoomOut(),
    shortcuts: onHelp,
  }
  const names = Object.keys(KEYS) as (keyof typeof KEYS)[]
  useShortcuts(enabled ? names.map((name) => [KEYS[name], handlers[name]]) : [])
  useClipboard(enabled ? commands : undefined, view.pointer)
}
