// The nodes that can be added, as the palette and the list on a port offer them.
import { manifestOf } from '@penstock/connectors/manifests'
import {
  jobDocumentSchema,
  specOf,
  TRANSFORM_KINDS,
  type JobDocumentInput,
  type JobNode,
  type Localized,
} from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { useMemo } from 'react'
import { useConnections } from '@/data/studio.ts'
import { connectionMessages } from '@/features/connections/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { matching } from '@/ui/search-input.tsx'
import { canvasMessages } from './messages.ts'
import type { Emblem } from './node-icon.tsx'

export interface Choice {
  readonly key: string
  /** The heading that it stands under. */
  readonly group: string
  readonly title: string
  readonly hint: string
  /** What else a search finds it by. */
  readonly keywords: string
  readonly emblem: Emblem
  readonly node: JobNode
}

const GROUP_ORDER = ['rows', 'columns', 'combine', 'tables'] as const

/** A node with its defaults. It gets its id when it is added. */
export function draftNode(node: DistributiveOmit<JobDocumentInput['nodes'][number], 'id'>): JobNode {
  return jobDocumentSchema.shape.nodes.element.parse({ ...node, id: 'new' })
}

type DistributiveOmit<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never

const inAnyLanguage = (...texts: readonly Localized[]): string => texts.flatMap((text) => Object.values(text)).join(' ')

export function useChoices(): Readonly<Record<JobNode['kind'], readonly Choice[]>> {
  const t = useMessages(canvasMessages)
  const { locale } = useLocale()
  const connections = useConnections().data
  return useMemo(() => {
    const transforms = TRANSFORM_KINDS.map((transform) => ({ transform, ...specOf(transform) }))
      .toSorted((one, other) => GROUP_ORDER.indexOf(one.group) - GROUP_ORDER.indexOf(other.group))
      .map(({ transform, title, summary, group }) => ({
        key: transform,
        group: t[`group-${group}`],
        title: title[locale],
        hint: summary[locale],
        keywords: `${transform} ${inAnyLanguage(title, summary)}`,
        emblem: { transform },
        node: draftNode({ kind: 'transform', transform }),
      }))
    const end = (kind: 'source' | 'sink', { id, name, connector }: SavedConnection): Choice[] => {
      const manifest = manifestOf(connector)
      if (!manifest[kind]) return []
      const hint = manifest.localFolder ? connectionMessages.localFiles[locale] : manifest.title
      const keywords = `${connector} ${inAnyLanguage(canvasMessages[`${kind}s`])}`
      const node = draftNode({ kind, connection: id })
      return [{ key: `${kind} ${id}`, group: t[`${kind}s`], title: name, hint, keywords, emblem: { connector }, node }]
    }
    return {
      source: connections?.flatMap((connection) => end('source', connection)) ?? [],
      transform: transforms,
      sink: connections?.flatMap((connection) => end('sink', connection)) ?? [],
    }
  }, [t, locale, connections])
}

/** Those whose title matches come first. */
export function searched(choices: readonly Choice[], search: string): readonly Choice[] {
  const byTitle = matching(choices, search, ({ title }) => title)
  return [...new Set([...byTitle, ...matching(choices, search, ({ hint, keywords }) => `${hint} ${keywords}`)])]
}
