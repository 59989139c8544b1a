import { useWindowEvent } from '@mantine/hooks'
import { isForPage } from '@/ui/use-shortcuts.ts'
import { refuse, type CanvasCommands } from './canvas-commands.ts'
import { isEmpty, readFragment } from './clipboard.ts'
import type { Point } from './geometry.ts'
import { canvasMessages } from './messages.ts'

/** Copy, cut and paste, by the browser's own events, which need no permission. */
export function useClipboard(commands: CanvasCommands | undefined, pointer: () => Point | undefined): void {
  function copy(event: ClipboardEvent): boolean {
    const fragment = isForPage(event) && !getSelection()?.toString() ? commands?.copy() : undefined
    if (!fragment) return false
    event.clipboardData?.setData('text/plain', JSON.stringify(fragment, null, 2))
    event.preventDefault()
    return true
  }
  useWindowEvent('copy', copy)
  useWindowEvent('cut', (event) => copy(event) && commands?.remove())
  useWindowEvent('paste', (event) => {
    if (!commands || !isForPage(event)) return
    const fragment = readFragment(event.clipboardData?.getData('text/plain') ?? '')
    if (fragment && !isEmpty(fragment)) commands.paste(fragment, pointer())
    else refuse(canvasMessages.notANode)
  })
}
