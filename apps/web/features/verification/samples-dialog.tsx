import { Box, Group, Text, VisuallyHidden } from '@mantine/core'
import { MAX_SAMPLES_PER_KIND, type Difference } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { CellValue } from '@/features/catalog/cell-value.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Dialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { Tag } from '@/ui/tag.tsx'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { verificationMessages } from './messages.ts'

const HIGHLIGHT = { background: 'color-mix(in srgb, var(--warn) 20%, transparent)', borderRadius: 4 }

function SideBySide({ sample: { source, target } }: { sample: Difference }): ReactNode {
  const t = useMessages(verificationMessages)
  const names = [...new Set([...Object.keys(source ?? {}), ...Object.keys(target ?? {})])]
  const isChanged = (name: string): boolean => Boolean(source && target && source[name] !== target[name])
  function value(row: Difference['source'], name: string): ReactNode {
    if (!row) return <Clipped dimmed>{name === names[0] ? t.noRow : '–'}</Clipped>
    if (!isChanged(name)) return <CellValue value={row[name] ?? null} />
    return (
      <Box component="mark" display="flex" miw={0} px={6} py={2} ml={-6} c="inherit" fw={600} style={HIGHLIGHT}>
        <CellValue value={row[name] ?? null} />
      </Box>
    )
  }
  const columns: Column<string>[] = [
    {
      title: t.column,
      width: '2fr',
      cell: (name) => (
        <>
          <Clipped>{name}</Clipped>
          {isChanged(name) && <VisuallyHidden>{t.valueDiffers}</VisuallyHidden>}
        </>
      ),
    },
    { title: t.source, width: '3fr', cell: (name) => value(source, name) },
    { title: t.target, width: '3fr', cell: (name) => value(target, name) },
  ]
  return <DataTable label={t.samples} rows={names} columns={columns} keyOf={(name) => name} rowHeight={32} />
}

interface SamplesDialogProps {
  readonly table: string
  readonly samples: readonly Difference[]
  /** What can be done about them. */
  readonly action: ReactNode
  readonly onClose: () => void
}

/** The rows that differ, each with its source and target values side by side. */
export function SamplesDialog({ table, samples, action, onClose }: SamplesDialogProps): ReactNode {
  const t = useMessages(verificationMessages)
  const [place, setPlace] = useState(0)
  const chosen = samples[place]
  return (
    <Dialog title={t.samplesOf(table)} width={920} onClose={onClose}>
      <Box className={`${layout.card} ${layout.row}`} h="min(380px, 58vh)">
        <Box className={layout.side} w={250}>
          <VirtualList label={t.samples} items={samples} rowHeight={32} keyOf={(sample) => samples.indexOf(sample)}>
            {(sample) => (
              <button
                type="button"
                className={layout.item}
                aria-current={sample === chosen}
                onClick={() => setPlace(samples.indexOf(sample))}
              >
                <Tag tone="warn" title={t[`${sample.kind}Help`]}>
                  {t[sample.kind]}
                </Tag>
                <Clipped>{sample.key || t.noKey}</Clipped>
              </button>
            )}
          </VirtualList>
        </Box>
        <div className={layout.column}>{chosen && <SideBySide sample={chosen} />}</div>
      </Box>
      <Group mt="md" justify="space-between">
        <Text c="dimmed">{t.samplesHelp(MAX_SAMPLES_PER_KIND)}</Text>
        {action}
      </Group>
    </Dialog>
  )
}
