import { Button, Tabs, Text } from '@mantine/core'
import type { JobNode } from '@penstock/core'
import { IconPlus } from '@tabler/icons-react'
import { memo, useState, type ReactNode, type RefObject } from 'react'
import { useConnections } from '@/data/studio.ts'
import { catalogMessages } from '@/features/catalog/messages.ts'
import { ConnectionForm } from '@/features/connections/connection-form.tsx'
import { connectionMessages } from '@/features/connections/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { SearchInput } from '@/ui/search-input.tsx'
import { ChoiceList, leadIntoList, type OnCarry } from './choice-list.tsx'
import { searched, useChoices, type Choice } from './choices.ts'
import { canvasMessages } from './messages.ts'
import classes from './palette.module.css'
import { TableBrowser } from './table-browser.tsx'

const KINDS = ['source', 'transform', 'sink'] as const

interface PaletteProps {
  readonly firstTab: JobNode['kind']
  readonly searchBox: RefObject<HTMLInputElement | null>
  readonly onAdd: (node: JobNode) => void
  readonly onCarry: OnCarry
}

function NewConnection(): ReactNode {
  const { newConnection } = useMessages(connectionMessages)
  const [creating, setCreating] = useState(false)
  const close = (): void => setCreating(false)
  return (
    <>
      <Button variant="subtle" m={6} flex="none" leftSection={<IconPlus size={14} />} onClick={() => setCreating(true)}>
        {newConnection}
      </Button>
      {creating && (
        <Dialog title={newConnection} width={640} onClose={close}>
          <ConnectionForm onCancel={close} onSaved={close} />
        </Dialog>
      )}
    </>
  )
}

/** Every node that can be added. A source's connection opens, to show its tables. */
export const Palette = memo(function Palette({ firstTab, searchBox, onAdd, onCarry }: PaletteProps): ReactNode {
  const t = useMessages(canvasMessages)
  const { searchTables } = useMessages(catalogMessages)
  const connections = useConnections()
  const choices = useChoices()
  const [tab, setTab] = useState(firstTab)
  const [search, setSearch] = useState('')
  const [opened, setOpened] = useState<string>()
  const browsed = tab === 'source' ? opened : undefined

  function browse(connection: string | undefined): void {
    setTab('source')
    setOpened(connection)
    setSearch('')
    searchBox.current?.focus() // The line that was pressed is about to go.
  }
  const choose = ({ node }: Choice): void => (node.kind === 'source' ? browse(node.connection) : onAdd(node))
  const list = (label: string, offered: readonly Choice[]): ReactNode => (
    <ChoiceList key={label} label={label} choices={offered} onChoose={choose} onCarry={onCarry} />
  )

  function body(): ReactNode {
    if (browsed)
      return (
        <TableBrowser
          connection={browsed}
          search={search}
          onAdd={onAdd}
          onCarry={onCarry}
          onBack={() => browse(undefined)}
        />
      )
    if (search.trim())
      return list(t.search, searched([...choices.transform, ...choices.source, ...choices.sink], search))
    if (tab === 'transform') return list(t.transforms, choices.transform)
    return (
      <Loaded query={connections}>
        {() => (
          <>
            {choices[tab].length > 0 ? (
              list(t[`${tab}s`], choices[tab])
            ) : (
              <Text c="dimmed" ta="center" pt="lg">
                {t.noConnections}
              </Text>
            )}
            <NewConnection />
          </>
        )}
      </Loaded>
    )
  }

  return (
    <aside aria-label={t.palette} className={classes.palette} onKeyDown={leadIntoList}>
      <SearchInput
        ref={searchBox}
        label={browsed ? searchTables : t.search}
        value={search}
        onChange={setSearch}
        mx={10}
        mt={10}
        mb={2}
      />
      <Tabs
        value={search.trim() && !browsed ? null : tab}
        className={layout.column}
        onChange={(next) => {
          if (next === tab) setOpened(undefined)
          setTab(KINDS.find((kind) => kind === next)!)
          setSearch('')
        }}
      >
        <Tabs.List px={4}>
          {KINDS.map((kind) => (
            <Tabs.Tab key={kind} value={kind}>
              {t[`${kind}s`]}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {body()}
      </Tabs>
    </aside>
  )
})
