import type { KeyboardEvent } from 'react'

/** For a list's `onKeyDown`: the up and down arrows move the focus from item to item. */
export function moveFocusByArrows(event: KeyboardEvent): void {
  const { key, target, currentTarget } = event
  // Keys pressed in an item's menu reach here too, though the menu is drawn elsewhere.
  if ((key !== 'ArrowDown' && key !== 'ArrowUp') || !(target instanceof Element) || !currentTarget.contains(target))
    return
  const item = target.closest('[role=listitem]')
  const neighbour = key === 'ArrowDown' ? item?.nextElementSibling : item?.previousElementSibling
  event.preventDefault()
  neighbour?.querySelector<HTMLElement>('a, button:enabled, input:enabled')?.focus()
}
