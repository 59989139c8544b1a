import { FocusTrap } from '@mantine/core'
import { useClickOutside } from '@mantine/hooks'
import { inputsOf, linkRefusal, type JobDocument, type JobNode } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { useConnections } from '@/data/studio.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { SearchInput } from '@/ui/search-input.tsx'
import { ChoiceList, leadIntoList } from './choice-list.tsx'
import { searched, useChoices, type Choice } from './choices.ts'
import type { Point, Port } from './geometry.ts'
import type { Slot } from './graph-actions.ts'
import { edgeTo } from './graph-edits.ts'
import { canvasMessages } from './messages.ts'
import { emblemOf } from './node-icon.tsx'
import { nodeSummary } from './node-summary.ts'
import { useNodeTitle } from './node-title.ts'
import classes from './palette.module.css'

interface OfferListProps {
  readonly document: JobDocument
  readonly slot: Slot
  /** On the screen. */
  readonly anchor: Point
  readonly onAdd: (node: JobNode) => void
  readonly onLink: (port: Port, node: JobNode) => void
  readonly onClose: () => void
}

/** Asks what goes after a port or into an edge. It also offers the job's own nodes, so links can be made by keyboard. */
export function OfferList({ document, slot, anchor, onAdd, onLink, onClose }: OfferListProps): ReactNode {
  const t = useMessages(canvasMessages)
  const { locale } = useLocale()
  const connections = useConnections().data
  const titleOf = useNodeTitle()
  const fresh = useChoices()
  const [search, setSearch] = useState('')
  const list = useClickOutside(onClose, ['pointerdown'])
  const port = 'port' in slot ? slot.port : undefined

  const existing = document.nodes
    .filter((node) => port && !linkRefusal(document, edgeTo(document, port, node)))
    .map((node): Choice => {
      const title = titleOf(node)
      const hint = nodeSummary(node, title, connections, locale)
      return {
        key: `node ${node.id}`,
        group: t.existing,
        title,
        hint,
        keywords: node.id,
        emblem: emblemOf(node, connections),
        node,
      }
    })
  const waits = ({ node }: Choice): boolean =>
    inputsOf(node).some((input) => !document.edges.some(({ to, toPort }) => to === node.id && toPort === input))
  const choices = port
    ? [...existing.filter(waits), ...fresh.transform, ...fresh.sink, ...existing.filter((choice) => !waits(choice))]
    : fresh.transform

  function choose(choice: Choice): void {
    if (port && existing.includes(choice)) onLink(port, choice.node)
    else onAdd(choice.node)
  }
  // A popover would take the focus only after a frame or two, and lose the first letters that are typed.
  return (
    <FocusTrap innerRef={list}>
      <div
        role="dialog"
        tabIndex={-1}
        aria-label={t.addNode}
        className={classes.offer}
        style={{ '--x': `${anchor.x}px`, '--y': `${anchor.y}px` }}
        onKeyDown={(event) => (event.key === 'Escape' ? onClose() : leadIntoList(event))}
      >
        <SearchInput label={t.search} value={search} onChange={setSearch} m={10} mb={2} autoFocus data-autofocus />
        <ChoiceList label={t.addNode} choices={searched(choices, search)} onChoose={choose} />
      </div>
    </FocusTrap>
  )
}
