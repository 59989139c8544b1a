import { useState } from 'react'

interface Typing<Value> {
  readonly value: Value
  readonly onChange: (value: Value) => void
  readonly onBlur: () => void
}

/** Shows what is being typed until the input is left, for a value that is tidied on its way into the job. */
export function useTyped<Value>(saved: Value, onChange: (value: Value) => void): Typing<Value> {
  const [typed, setTyped] = useState<Value>()
  return {
    value: typed ?? saved,
    onChange: (value) => {
      setTyped(value)
      onChange(value)
    },
    onBlur: () => setTyped(undefined),
  }
}
