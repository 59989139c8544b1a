import { replaceEqualDeep } from '@tanstack/react-query'
import { useState } from 'react'

/** Plain data, as the same object for as long as it is equal. */
export function useSteady<Value>(value: Value): Value {
  const [kept, keep] = useState(value)
  const steady = replaceEqualDeep(kept, value)
  if (steady !== kept) keep(steady)
  return steady
}
