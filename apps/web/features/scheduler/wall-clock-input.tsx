import { TextInput, type TextInputProps } from '@mantine/core'
import type { ReactNode } from 'react'

interface WallClockInputProps extends Pick<TextInputProps, 'label' | 'error'> {
  readonly value: string
  readonly onChange: (value: string) => void
}

export function WallClockInput({ onChange, ...rest }: WallClockInputProps): ReactNode {
  return (
    <TextInput
      {...rest}
      type="datetime-local"
      step={1}
      min="1970-01-02T00:00"
      max="2199-12-30T00:00"
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  )
}
