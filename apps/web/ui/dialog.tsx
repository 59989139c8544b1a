import { Button, Group, Modal, Stack } from '@mantine/core'
import { useEffect, useState, type ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { ErrorNotice } from './loaded.tsx'

interface DialogProps {
  readonly title: string
  readonly width?: number
  readonly onClose: () => void
  readonly children: ReactNode
}

/** Open for as long as it is drawn, so its state starts fresh each time. */
export function Dialog({ title, width = 440, onClose, children }: DialogProps): ReactNode {
  const common = useMessages(commonMessages)
  const [opener] = useState(() => document.activeElement)
  // Mantine returns focus when a modal closes, but not when it is taken away.
  useEffect(
    () => () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus()
    },
    [opener],
  )
  return (
    <Modal
      opened
      title={title}
      size={width}
      yOffset="7vh"
      padding={20}
      radius={10}
      closeOnClickOutside={false}
      overlayProps={{ backgroundOpacity: 0.4 }}
      closeButtonProps={{ 'aria-label': common.close }}
      onClose={onClose}
    >
      {children}
    </Modal>
  )
}

interface FormDialogProps extends DialogProps {
  readonly submitLabel?: string
  readonly canSubmit?: boolean
  readonly danger?: boolean
  /** The request that submitting makes. */
  readonly request?: { readonly isPending: boolean; readonly error: Error | null }
  /** At the other end of the row of buttons. */
  readonly aside?: ReactNode
  readonly onSubmit: () => void
}

export function FormDialog(props: FormDialogProps): ReactNode {
  const { submitLabel, canSubmit = true, danger, request, aside, onSubmit, children, ...dialog } = props
  const common = useMessages(commonMessages)
  return (
    <Dialog {...dialog}>
      <form
        noValidate
        onSubmit={(event) => {
          event.preventDefault()
          if (canSubmit && !request?.isPending) onSubmit()
        }}
      >
        <Stack gap="sm">
          {children}
          <ErrorNotice error={request?.error ?? null} />
          <Group gap={8} mt={8} wrap="nowrap">
            {aside}
            <Button variant="default" ml="auto" flex="none" onClick={dialog.onClose}>
              {common.cancel}
            </Button>
            <Button
              type="submit"
              flex="none"
              color={danger ? 'red.9' : undefined}
              disabled={!canSubmit}
              loading={request?.isPending}
            >
              {submitLabel ?? common.confirm}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  )
}
