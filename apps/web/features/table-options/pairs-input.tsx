import { Box, Input, TextInput } from '@mantine/core'
import { repeatedNames } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { connectionMessages } from '@/features/connections/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { RowList } from '@/ui/row-list.tsx'
import { tableOptionMessages } from './messages.ts'
import { literalText } from './option-edits.ts'
import { PlainInput, type InputProps } from './plain-input.tsx'
import classes from './table-options.module.css'

type Pair = readonly [name: string, value: unknown]

function recordOf(pairs: readonly Pair[]): Record<string, unknown> | undefined {
  const named = pairs.filter(([name]) => name.trim() !== '')
  return named.length > 0 ? Object.fromEntries(named) : undefined
}

/** A record whose names the user chooses. */
export function PairsInput({ field, value, faulty, onChange }: InputProps & { faulty: readonly string[] }): ReactNode {
  const t = useMessages(tableOptionMessages)
  const { invalid } = useMessages(connectionMessages)
  const { locale } = useLocale()
  // A record cannot hold a pair that has no name yet, or two of one name.
  const [typed, setTyped] = useState<readonly Pair[]>([])
  const pairs = JSON.stringify(recordOf(typed)) === JSON.stringify(value) ? typed : Object.entries(value ?? {})
  const repeated = repeatedNames(pairs.map(([name]) => name).filter(Boolean))
  const label = field.label[locale]
  const valueLabel = field.picks === 'type' ? t.pairType : t.pairValue
  const valueField = { ...field, input: 'text', help: undefined, label: { en: valueLabel, zh: valueLabel } } as const
  return (
    <Box>
      <Input.Label labelElement="div">{label}</Input.Label>
      {field.help && <Input.Description mb={4}>{field.help[locale]}</Input.Description>}
      <RowList<Pair>
        lines
        label={label}
        addLabel={field.adds?.[locale]}
        rows={pairs}
        create={() => ['', '']}
        onChange={(changed) => {
          setTyped(changed)
          onChange(recordOf(changed))
        }}
      >
        {([name, own], change) => (
          <div className={classes.line}>
            <TextInput
              label={t.pairName}
              error={repeated.includes(name) && t.twice}
              spellCheck={false}
              value={name}
              onChange={(event) => change([event.currentTarget.value, own])}
            />
            <PlainInput
              field={valueField}
              value={literalText(own)}
              error={faulty.includes(`${field.name}.${name}`) ? invalid : undefined}
              onChange={(text) => change([name, text ?? ''])}
            />
          </div>
        )}
      </RowList>
    </Box>
  )
}
