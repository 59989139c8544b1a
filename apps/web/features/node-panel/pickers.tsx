import { Autocomplete, Combobox, Group, TagsInput, type ComboboxItem, type OptionsFilter } from '@mantine/core'
import type { ReactNode } from 'react'
import { Clipped } from '@/ui/clipped.tsx'

const MOST_OFFERED = 200

/** Names, each with what to show beside it. */
export type Offers = ReadonlyMap<string, string | undefined>

interface PickerProps<Value> {
  readonly label: string
  readonly description?: string
  readonly placeholder?: string
  readonly required?: boolean
  readonly error?: ReactNode
  readonly offers: Offers
  readonly value: Value
  readonly onChange: (value: Value) => void
}

function listOf(offers: Offers): Pick<Autocomplete.Props, 'data' | 'renderOption' | 'comboboxProps' | 'spellCheck'> {
  return {
    data: [...offers.keys()],
    spellCheck: false,
    comboboxProps: {
      keepMounted: false,
      position: 'bottom-start',
      shadow: 'md',
      styles: { dropdown: { minWidth: 240 } },
    },
    renderOption: ({ option }) => (
      <Group gap={12} wrap="nowrap" miw={0} flex={1} justify="space-between">
        <Clipped>{option.value}</Clipped>
        <span aria-hidden style={{ display: 'flex', maxWidth: '50%' }}>
          <Clipped dimmed>{offers.get(option.value)}</Clipped>
        </span>
      </Group>
    ),
  }
}

/** Any name may be typed too, since it may hold a parameter or belong to a table that is not there yet. */
export function NamePicker({ offers, ...input }: PickerProps<string>): ReactNode {
  // A whole name is no search, so the others stay on offer.
  const filter: OptionsFilter = ({ options, search }) =>
    (options as ComboboxItem[])
      .filter(({ value }) => offers.has(search) || value.toLowerCase().includes(search.toLowerCase()))
      .slice(0, MOST_OFFERED)
  return (
    <Autocomplete
      {...input}
      {...listOf(offers)}
      filter={filter}
      maxLength={255}
      rightSection={<Combobox.Chevron />}
      rightSectionPointerEvents="none"
    />
  )
}

export function NamesPicker({ offers, placeholder, ...input }: PickerProps<string[]>): ReactNode {
  return (
    <TagsInput
      {...input}
      {...listOf(offers)}
      placeholder={input.value.length === 0 ? placeholder : undefined}
      limit={MOST_OFFERED}
      maxLength={255}
    />
  )
}
