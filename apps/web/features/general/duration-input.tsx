import { Group, NumberInput } from '@mantine/core'
import { useState, type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { ChoiceSelect } from '@/ui/choice-select.tsx'
import { WHOLE_NUMBER } from '@/ui/number-inputs.ts'
import { useTyped } from '@/ui/use-typed.ts'
import { generalMessages } from './messages.ts'

const UNITS = ['seconds', 'minutes', 'hours'] as const
type Unit = (typeof UNITS)[number]
const SECONDS: Readonly<Record<Unit, number>> = { seconds: 1, minutes: 60, hours: 3_600 }

interface DurationInputProps {
  readonly label: string
  readonly description?: string
  readonly placeholder: string
  readonly most: number
  /** In seconds. An empty input is 0. */
  readonly value: number
  readonly onChange: (seconds: number) => void
}

export function DurationInput({ most, value, onChange, ...labels }: DurationInputProps): ReactNode {
  const t = useMessages(generalMessages)
  const fits = (unit: Unit): boolean => value % SECONDS[unit] === 0
  const largest = value === 0 ? 'minutes' : UNITS.findLast(fits)!
  const [chosen, setChosen] = useState<Unit>(largest)
  const unit = fits(chosen) ? chosen : largest
  const change = (count: number, of: Unit): void => {
    setChosen(of)
    onChange(Math.min(count * SECONDS[of], most))
  }
  const count = useTyped<number | string>(value / SECONDS[unit] || '', (typed) => change(Number(typed), unit))
  return (
    <Group gap={6} wrap="nowrap" align="flex-start">
      <NumberInput {...WHOLE_NUMBER} {...labels} {...count} flex={1} max={most / SECONDS[unit]} />
      <ChoiceSelect
        w={104}
        label={<span aria-hidden>&nbsp;</span>}
        aria-label={t.unitOf(labels.label)}
        choices={UNITS}
        nameOf={(name) => t[name]}
        value={unit}
        onChange={(next) => change(value / SECONDS[unit], next)}
      />
    </Group>
  )
}
