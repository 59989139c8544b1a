import { Select, type SelectProps } from '@mantine/core'
import type { ReactNode } from 'react'

interface ChoiceSelectProps<Choice> extends Pick<SelectProps, 'label' | 'description' | 'w' | 'aria-label'> {
  readonly choices: readonly Choice[]
  readonly nameOf: (choice: Choice) => string
  readonly value: Choice
  readonly onChange: (choice: Choice) => void
}

/** One of a fixed few, which keep their type. */
export function ChoiceSelect<Choice extends string | number>(props: ChoiceSelectProps<Choice>): ReactNode {
  const { choices, nameOf, value, onChange, ...rest } = props
  return (
    <Select
      {...rest}
      data={choices.map((choice) => ({ value: String(choice), label: nameOf(choice) }))}
      value={String(value)}
      onChange={(chosen) => onChange(choices.find((choice) => String(choice) === chosen) ?? value)}
      allowDeselect={false}
      maxDropdownHeight={280}
    />
  )
}
