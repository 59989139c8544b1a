import { Button, Checkbox, Input, Stack } from '@mantine/core'
import { problemText, type OptionField, type Problem, type TableOptions } from '@penstock/core'
import { useMemo, type ReactNode } from 'react'
import { SqlInput } from '@/features/sql-editor/sql-input.tsx'
import { sqlName } from '@/features/sql-editor/words.ts'
import { applies, listOf, withOption } from '@/features/table-options/option-edits.ts'
import { PlainInput } from '@/features/table-options/plain-input.tsx'
import { tidyOptions } from '@/features/table-options/table-options.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { RowList } from '@/ui/row-list.tsx'
import { useLatest } from '@/ui/use-latest.ts'
import { useSteady } from '@/ui/use-steady.ts'
import { problemsAt, type FormScope } from './form-scope.ts'
import { panelMessages } from './messages.ts'
import classes from './panel.module.css'
import { NamePicker, NamesPicker } from './pickers.tsx'

export interface FormState extends FormScope {
  readonly problems: readonly Problem[]
  /** A worker has yet to check the last edit. */
  readonly checking: boolean
}

interface TransformInputProps {
  readonly form: FormState
  readonly field: OptionField
  /** From the node. */
  readonly path: readonly (string | number)[]
  readonly value: unknown
  /** With undefined, once it is empty. */
  readonly onChange: (value: unknown) => void
}

const PROMPTS = {
  column: 'chooseColumn',
  'right-column': 'chooseColumn',
  table: 'chooseTable',
  type: 'chooseType',
} as const

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '')
const textsOf = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : [])

/** Drawn again only when something of its own changes, so that typing stays quick in a long list. */
function Row({ form: { tables, offers, ...form }, fields, options, ...row }: OptionInputsProps): ReactNode {
  const { locale } = useLocale()
  const path = useSteady(row.path)
  const problems = useSteady(problemsAt(form.problems, path))
  const checking = form.checking && fields.some(({ sql }) => sql)
  const latest = useLatest(row.onChange)
  return useMemo(() => {
    const ofRow = problems.find(({ at }) => at?.path?.length === path.length)
    const own = { form: { tables, offers, problems, checking }, fields, path, options }
    return (
      <div className={classes.row}>
        <OptionInputs {...own} onChange={(changed) => latest.current?.(changed)} />
        {ofRow && <Input.Error data-wide>{problemText(ofRow, locale)}</Input.Error>}
      </div>
    )
  }, [tables, offers, problems, checking, fields, path, options, latest, locale])
}

function RowsInput({ form, field, path, value, onChange }: TransformInputProps): ReactNode {
  const t = useMessages(panelMessages)
  const { locale } = useLocale()
  const { fields = [] } = field
  const saved = listOf<TableOptions>(value)
  // A list that needs a row shows one to fill in.
  const rows = saved.length === 0 && field.required ? [{}] : saved
  const key = !field.required && fields.find(({ picks }) => picks === 'column')?.name
  const unlisted = key ? [...form.offers.column.keys()].filter((name) => !rows.some((row) => row[key] === name)) : []
  const addAll = key && unlisted.length > 0 && (
    <Button
      variant="subtle"
      size="compact-sm"
      onClick={() => onChange([...rows, ...unlisted.map((name) => ({ [key]: name }))])}
    >
      {t.addAll}
    </Button>
  )
  const [fault] = problemsAt(form.problems, path).filter(({ at }) => at?.path?.length === path.length)
  return (
    <Input.Wrapper
      label={field.label[locale]}
      labelElement="div"
      description={field.help?.[locale]}
      error={saved.length > 0 && fault && problemText(fault, locale)}
    >
      <RowList
        label={field.label[locale]}
        rows={rows}
        create={() => ({})}
        lines={fields.length <= 2 && !fields.some(({ sql, when }) => sql ?? when)}
        actions={addAll}
        onChange={(changed) => onChange(changed.length > 0 ? changed : undefined)}
      >
        {(row, change, index) => (
          <Row form={form} fields={fields} path={[...path, index]} options={row} onChange={change} />
        )}
      </RowList>
    </Input.Wrapper>
  )
}

function TransformInput(props: TransformInputProps): ReactNode {
  const { form, field, path, value, onChange } = props
  const t = useMessages(panelMessages)
  const { locale } = useLocale()
  if (field.input === 'rows') return <RowsInput {...props} />

  // What is only not filled in yet is marked as required, not as wrong.
  const problems = problemsAt(form.problems, path).filter(() => value !== undefined || !field.required)
  const error = problems[0] && problemText(problems[0], locale)
  // In a list, the first row's help serves them all.
  const help = path.some((key) => typeof key === 'number' && key > 0) ? undefined : field.help
  const labels = { label: field.label[locale], description: help?.[locale], required: field.required, error }
  const setText = (text: string): void => onChange(text || undefined)
  if (field.sql) {
    const isQuery = field.sql === 'query'
    const [table] = form.tables
    return (
      <SqlInput
        {...labels}
        kind={field.sql}
        tables={form.tables}
        minLines={isQuery ? 10 : path.length > 2 ? 1 : 4}
        placeholder={isQuery && table ? `SELECT * FROM ${sqlName(table.name)}` : field.example}
        problems={problems}
        checking={form.checking}
        value={textOf(value)}
        onChange={setText}
      />
    )
  }
  if (field.input === 'list' && field.choices) {
    return (
      <Checkbox.Group {...labels} value={textsOf(value ?? field.defaultValue)} onChange={onChange}>
        <Stack gap={8} my={4}>
          {Object.entries(field.choices).map(([choice, label]) => (
            <Checkbox key={choice} value={choice} label={label[locale]} />
          ))}
        </Stack>
      </Checkbox.Group>
    )
  }
  const { picks } = field
  const picker = {
    ...labels,
    offers: picks ? form.offers[picks] : new Map(),
    placeholder: field.example ?? t[picks ? PROMPTS[picks] : 'typeNames'],
  }
  if (field.input === 'list')
    return (
      <NamesPicker
        {...picker}
        value={textsOf(value)}
        onChange={(names) => onChange(names.length > 0 ? names : undefined)}
      />
    )
  if (picks) return <NamePicker {...picker} value={textOf(value)} onChange={setText} />
  const isTyped = field.input === 'text' || field.input === 'number'
  const usual = field.defaultValue as string | number | undefined
  return (
    <PlainInput
      field={{ ...field, help }}
      value={isTyped ? value : (value ?? field.defaultValue)}
      fallback={isTyped ? usual?.toString() || field.example : undefined}
      error={error}
      onChange={onChange}
    />
  )
}

interface OptionInputsProps extends Pick<TransformInputProps, 'form' | 'path'> {
  readonly fields: readonly OptionField[]
  /** For a form that is drawn in parts. */
  readonly shows?: (field: OptionField) => boolean
  readonly options: TableOptions
  readonly onChange: (options: TableOptions) => void
}

/** An input for each option that applies, chosen by its schema. */
export function OptionInputs({ form, fields, shows, path, options, onChange }: OptionInputsProps): ReactNode {
  return fields
    .filter(
      (field) => (shows?.(field) ?? true) && (options[field.name] !== undefined || applies(field, fields, options)),
    )
    .map((field) => (
      <div key={field.name} data-wide={field.sql}>
        <TransformInput
          form={form}
          field={field}
          path={[...path, field.name]}
          value={options[field.name]}
          onChange={(value) => onChange(tidyOptions(withOption(fields, options, {}, field.name, value)) ?? {})}
        />
      </div>
    ))
}
