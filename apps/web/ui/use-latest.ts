import { useEffect, useRef, type RefObject } from 'react'

/** For work that ends after later renders, and must not undo what they brought. Undefined once the component has gone. */
export function useLatest<Value>(value: Value): RefObject<Value | undefined> {
  const latest = useRef<Value>(undefined)
  useEffect(() => {
    latest.current = value
    return () => void (latest.current = undefined)
  })
  return latest
}
