import { Button } from '@mantine/core'
import { manifestOf } from '@penstock/connectors/manifests'
import { PORT_LABELS, type JobDocument, type ManifestOf } from '@penstock/core'
import { IconEqual, IconSearchOff } from '@tabler/icons-react'
import { useDeferredValue, useMemo, useState, type ReactNode } from 'react'
import { useConnections } from '@/data/studio.ts'
import { GraphView } from '@/features/canvas/graph-view.tsx'
import { useNodeTitle } from '@/features/canvas/node-title.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { Tag } from '@/ui/tag.tsx'
import { ChangeTable, MARK_TONES, type Section } from './change-table.tsx'
import classes from './compare.module.css'
import { describe, type Wording } from './describe.ts'
import { compareJobs, markedGraph, optionFieldsOf } from './diff.ts'
import { compareMessages } from './messages.ts'

const MARKS = ['added', 'changed', 'removed'] as const

/** The graph with its marks, over the list of what changed. */
export function Differences({ before, after }: { before: JobDocument; after: JobDocument }): ReactNode {
  const t = useMessages(compareMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const connections = useConnections().data
  const title = useNodeTitle()
  const [selected, setSelected] = useState<string>()
  const [search, setSearch] = useState('')
  const wanted = useDeferredValue(search)

  const { graph, sections } = useMemo(() => {
    const saved = new Map(connections?.map((connection) => [connection.id, connection]))
    const manifests: ManifestOf = (id) => (saved.has(id) ? manifestOf(saved.get(id)!.connector) : undefined)
    const difference = compareJobs(before, after, manifests)
    const titles = new Map([...before.nodes, ...after.nodes].map((node) => [node.id, title(node)]))
    const nodeTitle = (id: string): string => titles.get(id) ?? id
    const wording: Wording = { locale, nodeTitle, connectionName: (id) => saved.get(id)?.name, options: [] }
    const end = (id: string, port: string): string =>
      port === 'in' || port === 'out' ? nodeTitle(id) : `${nodeTitle(id)} (${PORT_LABELS[port]?.[locale] ?? port})`

    const ofNodes = difference.nodes.map(({ mark, before: old, after: now, changes }): Section => {
      const options = [now, old].flatMap((side) => optionFieldsOf(side, manifests))
      const lines = changes.map((change) => ({
        ...describe(change, { ...wording, options }),
        ...(!old && { before: undefined }),
        ...(!now && { after: undefined }),
      }))
      return { title: title(now ?? old!), node: now ?? old, mark, lines }
    })
    const links = difference.edges.map(({ edge, mark }) => ({
      setting: `${end(edge.from, edge.fromPort)} → ${end(edge.to, edge.toPort)}`,
      [mark === 'added' ? 'after' : 'before']: t.linked,
    }))
    const others = [
      { title: t.job, lines: difference.changes.map((change) => describe(change, wording)) },
      { title: t.links, lines: links },
    ].filter(({ lines }) => lines.length > 0)
    return { graph: markedGraph(after, difference), sections: [...ofNodes, ...others] as Section[] }
  }, [before, after, connections, title, locale, t])

  const shown = useMemo(
    () =>
      sections.flatMap((section) => {
        if (selected !== undefined && section.node?.id !== selected) return []
        if (matching([section], wanted, ({ title: heading }) => heading).length > 0) return section
        const lines = matching(section.lines, wanted, (line) => Object.values(line).join('\n'))
        return lines.length > 0 ? { ...section, lines } : []
      }),
    [sections, selected, wanted],
  )

  if (sections.length === 0) return <Empty icon={IconEqual} title={t.same} description={t.sameHelp} />
  return (
    <>
      <div className={classes.graph}>
        <GraphView {...graph} selected={selected} onSelect={setSelected} />
      </div>
      <div className={classes.tools}>
        {MARKS.map((mark) => {
          const count = sections.filter((section) => section.mark === mark).length
          return (
            count > 0 && (
              <Tag key={mark} tone={MARK_TONES[mark]}>
                {t.count(t[mark], count)}
              </Tag>
            )
          )
        })}
        {selected !== undefined && (
          <Button variant="subtle" size="compact-sm" onClick={() => setSelected(undefined)}>
            {t.showAll}
          </Button>
        )}
        <SearchInput label={t.search} ml="auto" w={190} value={search} onChange={setSearch} />
      </div>
      {shown.length > 0 ? (
        <ChangeTable key={`${selected} ${wanted}`} sections={shown} />
      ) : (
        <Empty icon={wanted ? IconSearchOff : IconEqual} title={wanted ? common.noMatch : t.nothingHere} />
      )}
    </>
  )
}
