import { useTimeout } from '@mantine/hooks'
import { useState } from 'react'

/** For a line of a long list: true once it has stayed in view, so that those that scroll by ask nothing. */
export function useSettled(): boolean {
  const [settled, setSettled] = useState(false)
  useTimeout(() => setSettled(true), 250, { autoInvoke: true })
  return settled
}
