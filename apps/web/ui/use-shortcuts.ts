import { useHotkeys } from '@mantine/hooks'

export const OVERLAYS = '[role=dialog], [role=menu]'
const TAKES_TEXT = 'input:not([type=radio], [type=checkbox]), textarea, select, [contenteditable]'

/** Whether a key or a paste is meant for the page itself, and not for an input, a menu or a dialog. */
export function isForPage({ target, defaultPrevented }: Event): boolean {
  // The key may already have closed the dialog that it was pressed in.
  const taken = target instanceof Element && target.closest(`${TAKES_TEXT}, ${OVERLAYS}`) !== null
  return !defaultPrevented && !taken && !document.querySelector(OVERLAYS)
}

/** An action that returns false leaves the key to the browser. */
export type Shortcut = readonly [keys: readonly string[], action: (event: KeyboardEvent) => unknown]

export function useShortcuts(shortcuts: readonly Shortcut[]): void {
  useHotkeys(
    shortcuts.flatMap(([keys, action]) =>
      keys.map((key): Parameters<typeof useHotkeys>[0][number] => [
        key,
        (event) => isForPage(event) && action(event) !== false && event.preventDefault(),
        { preventDefault: false },
      ]),
    ),
    [],
  )
}
