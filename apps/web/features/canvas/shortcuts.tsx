import { Box, Group, Kbd, SimpleGrid, Text } from '@mantine/core'
import { useOs } from '@mantine/hooks'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import { canvasMessages } from './messages.ts'

/** Each action's keys, as Mantine spells them. The first is the one that is listed. */
export const KEYS = {
  searchPalette: ['/', 'shift+/'],
  addNext: ['N'],
  openSelected: ['Enter'],
  addNote: ['shift+N'],
  remove: ['Delete', 'Backspace'],
  duplicate: ['mod+D'],
  selectAll: ['mod+A'],
  deselect: ['Escape'],
  tidy: ['L'],
  fit: ['F'],
  zoomIn: ['[plus]', 'shift+[plus]', '='],
  zoomOut: ['-'],
  shortcuts: ['?', 'shift+?'],
} as const

/** Those of the browser, of React Flow and of the workspace. */
const OTHER_KEYS = {
  copy: ['mod+C'],
  cut: ['mod+X'],
  paste: ['mod+V'],
  undo: ['mod+Z'],
  redo: ['mod+shift+Z'],
  saveDraft: ['mod+S'],
  nextNode: ['Tab'],
  nudge: ['←+↑+↓+→'],
  selectMany: ['shift'],
} as const

export function ShortcutsDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useMessages(canvasMessages)
  const spellings: Record<string, string> = {
    mod: useOs() === 'macos' ? '⌘' : 'Ctrl',
    shift: 'Shift',
    Escape: 'Esc',
    '[plus]': '+',
  }
  const { shortcuts, ...own } = KEYS
  const all = { ...own, ...OTHER_KEYS, shortcuts }
  return (
    <Dialog title={t.shortcuts} width={720} onClose={onClose}>
      <SimpleGrid component="dl" cols={2} spacing={36} verticalSpacing={9} m={0}>
        {(Object.keys(all) as (keyof typeof all)[]).map((action) => (
          <Group key={action} gap={8} wrap="nowrap" justify="space-between">
            <Text component="dt">{t[action]}</Text>
            <Box component="dd" m={0} flex="none" c="dimmed">
              {all[action][0].split('+').map((key) => (
                <Kbd key={key} size="sm" ml={3}>
                  {spellings[key] ?? key}
                </Kbd>
              ))}
              {action === 'selectMany' && ` ${t.dragOrClick}`}
            </Box>
          </Group>
        ))}
      </SimpleGrid>
    </Dialog>
  )
}
