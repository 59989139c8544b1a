import { TextInput, type TextInputProps } from '@mantine/core'
import { useRef, type ReactNode } from 'react'
import { useJobParameters } from '@/data/job-parameters.ts'
import { ExpressionMenu } from './expression-menu.tsx'
import { useFilledNote } from './filled-text.tsx'

interface FillableInputProps extends Omit<TextInputProps, 'value' | 'onChange'> {
  readonly value: string
  readonly onChange: (value: string) => void
}

/** Text that may use the job's parameters: it offers them, and shows what it becomes. */
export function FillableInput({ value, onChange, description, ...rest }: FillableInputProps): ReactNode {
  const parameters = useJobParameters()
  const input = useRef<HTMLInputElement>(null)
  function insert(expression: string): void {
    const element = input.current
    if (!element) return
    element.setRangeText(
      expression,
      element.selectionStart ?? value.length,
      element.selectionEnd ?? value.length,
      'end',
    )
    onChange(element.value)
    element.focus()
  }
  return (
    <TextInput
      ref={input}
      spellCheck={false}
      autoComplete="off"
      description={useFilledNote(value) ?? description}
      rightSection={parameters && <ExpressionMenu parameters={parameters} onInsert={insert} />}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
      {...rest}
    />
  )
}
