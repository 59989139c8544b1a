import { Anchor, Skeleton } from '@mantine/core'
import { optionFields, tableOptions, type Manifest, type TableOptions } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMappingInView, type TableInRoute } from '@/features/route/use-mapping.ts'
import { formatTitle } from '@/features/table-options/formats.ts'
import { defaultFormat } from '@/features/table-options/table-options.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { storageMessages } from './messages.ts'

interface SummaryProps {
  readonly label: string
  readonly manifest: Manifest
  readonly options: TableOptions | undefined
  readonly keys: readonly string[] | undefined
  readonly onEdit: () => void
}

/** Storage settings in a few words, which open them. */
export function StorageSummary({ label, manifest, options = {}, keys = [], onEdit }: SummaryProps): ReactNode {
  const t = useMessages(storageMessages)
  const { format = defaultFormat(manifest.sink), rowsPerFile, compression, storageGroup } = options
  const facts = [
    typeof format === 'string' && formatTitle(format),
    typeof storageGroup === 'string' && storageGroup,
    keys.length > 0 && t.by(keys.join(' / ')),
    typeof rowsPerFile === 'number' && t.rowsPerFile(rowsPerFile),
    typeof compression === 'string' && compression !== 'none' && compression,
  ]
  const { locale } = useLocale()
  const changed = optionFields(manifest.sink ?? {}).filter(({ name }) => options[name] !== undefined)
  const text = facts.filter(Boolean).join(' · ') || changed.map(({ label }) => label[locale]).join(' · ') || t.standard
  return (
    <Anchor
      component="button"
      type="button"
      fz="xs"
      ta="left"
      lh={1.25}
      lineClamp={2}
      aria-label={label}
      title={text}
      onClick={onEdit}
    >
      {text}
    </Anchor>
  )
}

/** On a table's line. A table that exists shows its own format and keys. */
export function StorageCell({
  manifest,
  onEdit,
  ...subject
}: TableInRoute & Pick<SummaryProps, 'manifest' | 'onEdit'>): ReactNode {
  const t = useMessages(storageMessages)
  const { route, table } = subject
  const kept = table.exists === true && route.sink.create !== 'recreate'
  const options = tableOptions(route.sink.options, table.writing?.options)
  // Without a default, the format may follow from the target's name.
  const asks = kept || (options['format'] ?? defaultFormat(manifest.sink)) === undefined
  const { data, error } = useMappingInView(subject, asks)
  if (asks && !data && !error) return <Skeleton h={10} w={72} />
  const existing = kept ? data?.target : undefined
  return (
    <StorageSummary
      label={t.storageOf(table.name)}
      manifest={manifest}
      options={tableOptions(options, { format: data?.target.files?.format })}
      keys={
        existing
          ? existing.partitionKeys
          : (table.writing?.partitions ?? route.sink.partitions)?.map(({ name }) => name)
      }
      onEdit={onEdit}
    />
  )
}
