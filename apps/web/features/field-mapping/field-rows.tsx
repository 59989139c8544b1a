import { Tooltip, VisuallyHidden } from '@mantine/core'
import { IconAlertTriangle, IconKey, IconPencil, IconX } from '@tabler/icons-react'
import type { PointerEvent, ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Tag } from '@/ui/tag.tsx'
import classes from './board.module.css'
import { takesField, type SourceRow, type TargetRow } from './field-model.ts'
import { fieldMappingMessages } from './messages.ts'

interface FieldRowProps<Row> {
  readonly row: Row
  readonly top: number
  readonly picked: boolean
  readonly onPick: () => void
}

function FieldName({ row: { name, column, isKey, isCursor } }: { row: SourceRow | TargetRow }): ReactNode {
  const t = useMessages(fieldMappingMessages)
  return (
    <>
      <span className={layout.truncate} title={column?.comment ? `${name}: ${column.comment}` : name}>
        {name}
      </span>
      {isKey && <IconKey size={13} color="var(--mantine-color-dimmed)" role="img" title={t.key} />}
      {isCursor && <Tag tone="accent">{t.cursor}</Tag>}
    </>
  )
}

export function SourceField({
  row,
  top,
  picked,
  onPick,
  onPress,
}: FieldRowProps<SourceRow> & { onPress: (event: PointerEvent) => void }): ReactNode {
  const t = useMessages(fieldMappingMessages)
  return (
    <div
      role="listitem"
      aria-label={row.name}
      className={classes.field}
      style={{ top }}
      data-end="source"
      data-linked={row.mapped || undefined}
      onPointerDown={onPress}
    >
      <button type="button" className={classes.pick} aria-pressed={picked} onClick={onPick}>
        <FieldName row={row} />
        {!row.column && <Tag tone="bad">{t.missing}</Tag>}
        <span className={classes.type} title={row.column?.nativeType}>
          {row.column?.nativeType}
        </span>
        {!row.mapped && <VisuallyHidden>{t.notMapped}</VisuallyHidden>}
      </button>
    </div>
  )
}

interface TargetFieldProps extends FieldRowProps<TargetRow> {
  /** The table exists, so its columns' types are given. */
  readonly exists: boolean
  /** A dragged source field is over it. */
  readonly underDrag: boolean
  readonly onEdit: () => void
  readonly onRemove: () => void
}

export function TargetField({
  row,
  top,
  picked,
  exists,
  underDrag,
  onPick,
  onEdit,
  onRemove,
}: TargetFieldProps): ReactNode {
  const t = useMessages(fieldMappingMessages)
  const { locale } = useLocale()
  const { name, column, field, partition, warnings } = row
  const { source, constant } = field ?? partition ?? {}
  const ownType = exists ? undefined : field?.type
  const type = ownType ?? column?.nativeType
  const warning = warnings.map((text) => text[locale]).join(' ')
  const needsValue =
    !field && takesField(row) && column && (!column.nullable || row.isPartitionKey) && !column.hasDefault
  return (
    <div
      role="listitem"
      aria-label={name}
      className={classes.field}
      style={{ top }}
      data-end="target"
      data-linked={source ? true : undefined}
      data-drop={underDrag || undefined}
    >
      <button
        type="button"
        className={classes.pick}
        aria-pressed={picked}
        disabled={row.gained || (!field && !takesField(row))}
        onClick={onPick}
        onDoubleClick={onEdit}
        onKeyDown={({ key }) => key === 'Delete' && field && onRemove()}
      >
        <FieldName row={row} />
        {column && column.name !== name && (
          <span className={classes.constant} title={t.becomes(column.name)}>
            → {column.name}
          </span>
        )}
        {constant === undefined ? (
          <VisuallyHidden>{source ? t.from(source) : !row.isShard && t.notMapped}</VisuallyHidden>
        ) : (
          <span className={classes.constant}>= {constant === null ? 'NULL' : `'${constant}'`}</span>
        )}
        {warning && (
          <Tooltip label={warning}>
            <IconAlertTriangle size={14} color="var(--warn)" role="img" aria-label={warning} />
          </Tooltip>
        )}
        {row.missing && <Tag tone="bad">{t.missing}</Tag>}
        {row.gained && (
          <Tag tone="good" title={t.gainedHelp}>
            {t.gained}
          </Tag>
        )}
        {row.isShard && (
          <Tag tone="accent" title={t.shardHelp}>
            {t.shard}
          </Tag>
        )}
        {partition?.datePart && <span className={classes.constant}>{partition.datePart}</span>}
        {row.isPartitionKey && (
          <Tag tone="accent" title={partition && t.partitionHelp}>
            {t.partition}
          </Tag>
        )}
        {needsValue && <Tag tone="bad">{t.required}</Tag>}
        {column?.generated && <Tag>{t.generated}</Tag>}
        {field?.round && <Tag>{t.rounds}</Tag>}
        <span className={classes.type} title={type} data-own={ownType ? true : undefined}>
          {type}
        </span>
      </button>
      <span className={classes.actions}>
        {takesField(row) && <IconButton icon={IconPencil} label={t.edit(name)} onClick={onEdit} />}
        {field && <IconButton icon={IconX} label={t.remove(name)} onClick={onRemove} />}
      </span>
    </div>
  )
}
