import { useHotkeys } from '@mantine/hooks'

/** Whether a key or a paste is meant for the page itself, and not for an input, a menu or a dialog. */
export function isForPage({ target, defaultPrevented }: Event): boolean {
  const inInput = target instanceof Element && target.closest('input, textarea, select, [contenteditable]') !== null
  return !defaultPrevented && !inInput && !document.querySelector('[role=dialog], [role=menu]')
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
  )
}
