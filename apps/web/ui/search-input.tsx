import { CloseButton, TextInput, type TextInputProps } from '@mantine/core'
import { IconSearch } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'

interface SearchInputProps extends Omit<TextInputProps, 'label' | 'value' | 'onChange'> {
  readonly label: string
  readonly value: string
  readonly onChange: (value: string) => void
}

export function SearchInput({ label, value, onChange, ...rest }: SearchInputProps): ReactNode {
  const common = useMessages(commonMessages)
  return (
    <TextInput
      role="searchbox"
      size="xs"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
      leftSection={<IconSearch size={14} />}
      rightSection={value && <CloseButton size="xs" aria-label={common.clear} onClick={() => onChange('')} />}
      {...rest}
    />
  )
}

/** The items whose text holds what was typed, whatever its case. */
export function matching<Item>(
  items: readonly Item[],
  search: string,
  textOf: (item: Item) => string,
): readonly Item[] {
  const wanted = search.trim().toLowerCase()
  return wanted ? items.filter((item) => textOf(item).toLowerCase().includes(wanted)) : items
}
