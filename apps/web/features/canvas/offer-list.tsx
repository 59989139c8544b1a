import { Popover } from '@mantine/core'
import { inputsOf, linkRefusal, type JobDocument, type JobNode } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { useConnections } from '@/data/studio.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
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
  return (
    <Popover
      opened
      position="right-start"
      width={264}
      shadow="md"
      trapFocus
      onDismiss={onClose}
      transitionProps={{ duration: 0 }}
      middlewares={{ flip: true, shift: { crossAxis: true, padding: 8 } }}
    >
      <Popover.Target>
        <div aria-label={t.addNode} style={{ position: 'fixed', left: anchor.x, top: anchor.y }} />
      </Popover.Target>
      <Popover.Dropdown p={0} h={340} className={layout.column} onKeyDown={leadIntoList}>
        <SearchInput label={t.search} value={search} onChange={setSearch} m={10} mb={2} data-autofocus />
        <ChoiceList label={t.addNode} choices={searched(choices, search)} onChoose={choose} />
      </Popover.Dropdown>
    </Popover>
  )
}
