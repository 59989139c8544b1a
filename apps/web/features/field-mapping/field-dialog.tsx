import { Autocomplete, Input, SegmentedControl, Select, Switch, TextInput } from '@mantine/core'
import { fitName, type Field, type Manifest } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { FillableInput } from '@/features/parameters/fillable-input.tsx'
import { columnNamesOf } from '@/features/route/planned-tables.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import type { FieldModel, TargetRow } from './field-model.ts'
import { fieldMappingMessages } from './messages.ts'

type ValueKind = 'source' | 'constant' | 'null'

interface FieldDialogProps {
  readonly model: FieldModel
  /** The target to edit; a new one is made without it. */
  readonly row?: TargetRow
  /** The table exists, so names and types are given. */
  readonly exists: boolean
  readonly manifest: Manifest
  /** Offered in place of the manifest's. */
  readonly types?: readonly string[]
  readonly onApply: (field: Field) => void
  readonly onClose: () => void
}

function valueKindOf(field: Field | undefined): ValueKind {
  if (field?.source !== undefined) return 'source'
  return field?.constant === null ? 'null' : 'constant'
}

export function FieldDialog({ model, row, exists, manifest, types, onApply, onClose }: FieldDialogProps): ReactNode {
  const t = useMessages(fieldMappingMessages)
  const common = useMessages(commonMessages)
  const [name, setName] = useState(row?.name ?? '')
  const [kind, setKind] = useState(valueKindOf(row?.field))
  const [source, setSource] = useState(row?.field?.source)
  const [constant, setConstant] = useState(row?.field?.constant ?? '')
  const [type, setType] = useState(row?.field?.type ?? '')
  const [round, setRound] = useState(row?.field?.round ?? false)

  const target = name === row?.name ? name : name.trim()
  const names = columnNamesOf(manifest)
  const fitted = fitName(target, names)
  const fold = (text: string): string => (names.caseBlindColumns ? text.toLowerCase() : text)
  const taken = model.targets.some((other) => other.name !== row?.name && fold(other.name) === fold(target))
  const value = kind === 'source' ? { source } : { constant: kind === 'null' ? null : constant }
  const kinds: { value: ValueKind; label: string }[] = [
    { value: 'source', label: t.sourceField },
    { value: 'constant', label: t.constant },
    { value: 'null', label: 'NULL' },
  ]

  return (
    <FormDialog
      title={row ? t.edit(row.name) : t.addField}
      width={480}
      canSubmit={target !== '' && !taken && (kind !== 'source' || source !== undefined)}
      onSubmit={() => onApply({ target, ...value, type: type.trim() || undefined, round: round || undefined })}
      onClose={onClose}
    >
      {!exists && (
        <TextInput
          label={t.targetField}
          description={fitted !== target && t.becomes(fitted)}
          error={taken && t.nameTaken}
          maxLength={255}
          spellCheck={false}
          data-autofocus
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
      )}
      <Input.Wrapper label={t.valueFrom} labelElement="div">
        <SegmentedControl fullWidth size="xs" aria-label={t.valueFrom} data={kinds} value={kind} onChange={setKind} />
      </Input.Wrapper>
      {kind === 'source' && (
        <Select
          aria-label={t.sourceField}
          data={model.sources.map((field) => field.name)}
          value={source ?? null}
          onChange={(next) => setSource(next ?? undefined)}
          searchable
          limit={200}
          allowDeselect={false}
          nothingFoundMessage={common.noMatch}
        />
      )}
      {kind === 'constant' && (
        <FillableInput
          aria-label={t.constant}
          description={t.constantHelp}
          maxLength={65_535}
          value={constant}
          onChange={setConstant}
        />
      )}
      {!exists && (
        <Autocomplete
          label={t.type}
          description={t.typeHelp}
          placeholder={row?.field?.type ? undefined : row?.column?.nativeType}
          data={types ?? manifest.sink?.commonTypes}
          maxLength={100}
          spellCheck={false}
          comboboxProps={{ position: 'top' }}
          value={type}
          onChange={setType}
        />
      )}
      <Switch
        mt={4}
        label={t.round}
        description={t.roundHelp}
        checked={round}
        onChange={(event) => setRound(event.currentTarget.checked)}
      />
    </FormDialog>
  )
}
