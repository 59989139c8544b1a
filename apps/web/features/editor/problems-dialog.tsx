import { Button, Stack } from '@mantine/core'
import type { Problem } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import { ProblemNotice } from '@/ui/notice.tsx'
import { editorMessages } from './messages.ts'

const MOST_SHOWN = 20

interface ProblemsDialogProps {
  readonly problems: readonly Problem[]
  /** Opens the node at fault, where nodes can be opened. */
  readonly onOpen?: (node: string) => void
  readonly onClose: () => void
}

export function ProblemsDialog({ problems, onOpen, onClose }: ProblemsDialogProps): ReactNode {
  const t = useMessages(editorMessages)
  const opener = ({ at }: Problem): ReactNode =>
    onOpen &&
    at && (
      <Button
        variant="default"
        size="compact-sm"
        flex="none"
        onClick={() => {
          onClose()
          onOpen(at.node)
        }}
      >
        {t.openNode}
      </Button>
    )
  return (
    <Dialog title={t.notReady} width={onOpen && 560} onClose={onClose}>
      <Stack gap={6}>
        {problems.slice(0, MOST_SHOWN).map((problem, index) => (
          <ProblemNotice key={index} problem={problem} action={opener(problem)} />
        ))}
      </Stack>
    </Dialog>
  )
}
