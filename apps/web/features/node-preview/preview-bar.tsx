import { Button, Group, Loader, SegmentedControl, Select, Text } from '@mantine/core'
import { IconRefresh, IconSearch, IconTable } from '@tabler/icons-react'
import { useMemo, type ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Tag } from '@/ui/tag.tsx'
import { previewMessages } from './messages.ts'
import type { PreviewState } from './use-node-preview.ts'

const SIDES = ['inputs', 'both', 'outputs'] as const
export type Sides = (typeof SIDES)[number]

interface PreviewBarProps {
  readonly state: PreviewState
  /** Undefined for a node that has only one. */
  readonly sides: Sides | undefined
  readonly found: string | undefined
  readonly onSides: (sides: Sides) => void
  readonly onFind: (column: string | undefined) => void
}

export function PreviewBar({ state, sides, found, onSides, onFind }: PreviewBarProps): ReactNode {
  const t = useMessages(previewMessages)
  const common = useMessages(commonMessages)
  const { data, status } = state
  const columns = useMemo(() => {
    const ports = data ? [...data.outputs, ...data.inputs] : []
    return [...new Set(ports.flatMap((port) => port.columns.map(({ name }) => name)))]
  }, [data])
  const list = {
    size: 'xs',
    searchable: true,
    limit: 100,
    comboboxProps: { keepMounted: false },
    nothingFoundMessage: common.noMatch,
  } as const
  return (
    <div className={layout.bar} style={{ paddingInline: 12 }}>
      {sides ? (
        <SegmentedControl
          size="xs"
          flex="none"
          aria-label={t.sides}
          data={SIDES.map((value) => ({ value, label: t[value] }))}
          value={sides}
          onChange={onSides}
        />
      ) : (
        <Text fw={600}>{t.preview}</Text>
      )}
      {data && data.tables.length > 1 && (
        <Select
          {...list}
          w={180}
          aria-label={t.table}
          leftSection={<IconTable size={14} />}
          data={data.tables}
          value={data.table ?? null}
          allowDeselect={false}
          onFocus={(event) => event.currentTarget.select()}
          onChange={(table) => table && state.chooseTable(table)}
        />
      )}
      {columns.length > 0 && (
        <Select
          {...list}
          w={160}
          aria-label={t.findColumn}
          placeholder={t.findColumn}
          leftSection={<IconSearch size={14} />}
          data={columns}
          value={found ?? null}
          clearable
          clearButtonProps={{ 'aria-label': common.clear }}
          onChange={(column) => onFind(column ?? undefined)}
        />
      )}
      <Group role="status" gap={6} ml="auto" wrap="nowrap" flex="none">
        {status === 'stopped' && data && <Tag tone="warn">{t.stale}</Tag>}
        {status === 'updating' && (
          <>
            <Loader size={12} />
            <Text size="xs" c="dimmed">
              {t.updating}
            </Text>
          </>
        )}
      </Group>
      {status === 'updating' ? (
        <Button variant="default" size="compact-xs" fz="xs" onClick={state.stop}>
          {t.stop}
        </Button>
      ) : (
        <IconButton icon={IconRefresh} label={t.refresh} onClick={state.refresh} />
      )}
    </div>
  )
}
