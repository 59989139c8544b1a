import { Box, Text } from '@mantine/core'
import type { NameRules } from '@penstock/core'
import type { ReactNode } from 'react'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { CursorCell, CursorNoteCell, TargetFieldCell } from './cursor-cells.tsx'
import { withCursors, type CursorChanges, type CursorRow } from './cursor-model.ts'
import { cursorMessages } from './messages.ts'

/** One table's cursor and its target field, above its field mapping. */
export function CursorBar({
  row,
  names,
  ...editing
}: RouteEditorProps & { row: CursorRow; names: NameRules }): ReactNode {
  const t = useMessages(cursorMessages)
  const { source, sink } = editing.route
  const change = (changes: CursorChanges): void =>
    editing.onChange({ source: withCursors(source, [row], () => changes), sink })
  const caption = (text: string, ml?: string): ReactNode => (
    <Text size="xs" c="dimmed" flex="none" ml={ml}>
      {text}
    </Text>
  )
  return (
    <Box role="group" aria-label={t.cursor} className={layout.bar} mih={40} bg="var(--sunken)">
      {caption(t.cursor)}
      <Box display="flex" w={190}>
        <CursorCell row={row} onChange={change} />
      </Box>
      <CursorNoteCell row={row} onChange={change} />
      {row.column && (
        <>
          {caption(t.targetField, 'md')}
          <Box display="flex" w={190}>
            <TargetFieldCell {...editing} row={row} cursor={row.column.name} names={names} />
          </Box>
        </>
      )}
    </Box>
  )
}
