import { Box, Button, TextInput } from '@mantine/core'
import { jobDocumentSchema, MAX_PARAMETER_LENGTH, type Parameter } from '@penstock/core'
import { IconArrowUp, IconPencil, IconPlus, IconX } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { JobParameters, JobParametersContext } from '@/data/job-parameters.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { FormDialog } from '@/ui/dialog.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Section } from '@/ui/section.tsx'
import { useNow } from '@/ui/time-ago.tsx'
import { FillableInput } from './fillable-input.tsx'
import { FilledText } from './filled-text.tsx'
import { parameterMessages } from './messages.ts'

const MAX_PARAMETERS = 200

interface ParameterDialogProps {
  readonly parameters: JobParameters
  /** One past the last adds a parameter. */
  readonly index: number
  readonly onApply: (parameter: Parameter) => void
  readonly onClose: () => void
}

function ParameterDialog({ parameters, index, onApply, onClose }: ParameterDialogProps): ReactNode {
  const t = useMessages(parameterMessages)
  const saved = parameters.declared[index]
  const [typed, setTyped] = useState(saved ?? { name: '', value: '' })
  const parameter = { ...typed, name: typed.name.trim() }
  const valid = jobDocumentSchema.shape.parameters.safeParse([parameter]).success
  const taken = parameters.declared.some((other) => other !== saved && other.name === parameter.name)
  return (
    <FormDialog
      title={saved ? t.edit(saved.name) : t.add}
      width={560}
      canSubmit={valid && !taken}
      onSubmit={() => onApply(parameter)}
      onClose={onClose}
    >
      <TextInput
        label={t.name}
        placeholder="dt"
        error={(taken && t.nameTaken) || (parameter.name !== '' && !valid && t.badName)}
        maxLength={64}
        spellCheck={false}
        data-autofocus
        value={typed.name}
        onChange={(event) => setTyped({ ...typed, name: event.currentTarget.value })}
      />
      <JobParametersContext value={parameters.before(index)}>
        <FillableInput
          label={t.value}
          description={t.valueHelp}
          placeholder="$[yyyyMMdd-1]"
          maxLength={MAX_PARAMETER_LENGTH}
          value={typed.value}
          onChange={(value) => setTyped({ ...typed, value })}
        />
      </JobParametersContext>
    </FormDialog>
  )
}

interface ParametersSectionProps {
  readonly parameters: JobParameters
  readonly onChange: (parameters: Parameter[] | undefined) => void
}

/** The job's own parameters, with what each becomes at this moment. */
export function ParametersSection({ parameters: given, onChange }: ParametersSectionProps): ReactNode {
  const t = useMessages(parameterMessages)
  const [editing, setEditing] = useState<number>()
  const { declared } = given
  const parameters = new JobParameters(declared, given.timeZone, { ...given.inputs, time: useNow(1_000) })
  const change = (changed: Parameter[]): void => onChange(changed.length > 0 ? changed : undefined)
  const rows = declared.map((parameter, index) => ({ ...parameter, index }))
  const columns: Column<(typeof rows)[number]>[] = [
    { title: t.name, width: '2fr', cell: ({ name }) => <Clipped>{name}</Clipped> },
    { title: t.value, width: '3fr', cell: ({ value }) => <Clipped>{value}</Clipped> },
    {
      title: t.valueNow,
      width: '4fr',
      cell: ({ value, index }) => <FilledText filled={parameters.before(index).preview(value)} />,
    },
    {
      title: t.actions,
      heading: null,
      width: 90,
      cell: ({ name, value, index }) => (
        <>
          <IconButton
            icon={IconArrowUp}
            label={t.moveUp(name)}
            disabled={index === 0}
            onClick={() => change(declared.toSpliced(index - 1, 2, { name, value }, declared[index - 1]!))}
          />
          <IconButton icon={IconPencil} label={t.edit(name)} onClick={() => setEditing(index)} />
          <IconButton icon={IconX} label={t.remove(name)} onClick={() => change(declared.toSpliced(index, 1))} />
        </>
      ),
    },
  ]
  const add = (
    <Button
      variant="default"
      flex="none"
      leftSection={<IconPlus size={15} />}
      disabled={declared.length >= MAX_PARAMETERS}
      onClick={() => setEditing(declared.length)}
    >
      {t.add}
    </Button>
  )
  return (
    <Section title={t.localParameters} description={t.help} action={add}>
      {rows.length > 0 && (
        <Box className={`${layout.card} ${layout.column}`} mah={300} flex="none">
          <DataTable label={t.localParameters} rows={rows} columns={columns} />
        </Box>
      )}
      {editing !== undefined && (
        <ParameterDialog
          parameters={parameters}
          index={editing}
          onClose={() => setEditing(undefined)}
          onApply={(parameter) => {
            change(declared.toSpliced(editing, 1, parameter))
            setEditing(undefined)
          }}
        />
      )}
    </Section>
  )
}
