import { Autocomplete, Loader, Select } from '@mantine/core'
import type { Namespace, NamespaceLevel } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { useFirstLevel, useNamespaces, type Place } from '@/data/catalog.ts'
import { useFilled } from '@/data/job-parameters.ts'
import { useFilledNote } from '@/features/parameters/filled-text.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { useTyped } from '@/ui/use-typed.ts'
import { catalogMessages } from './messages.ts'

const MOST_OPTIONS = 200

interface LevelProps {
  readonly place: Place
  readonly level: NamespaceLevel
  readonly allowNew?: boolean
  readonly onChange: (name: string | undefined) => void
}

function ExistingLevel({ place, level, onChange }: LevelProps): ReactNode {
  const t = useMessages(catalogMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const names = useNamespaces(place, level)
  const value = place.chosen[level]
  return (
    <Select
      label={place.manifest.levelNames?.[level]?.[locale] ?? t[level]}
      placeholder={t.choose}
      data={[...new Set([...(names.data ?? []), ...(value ? [value] : [])])]}
      value={value ?? null}
      onChange={(name) => name && name !== value && onChange(name)}
      onFocus={(event) => event.currentTarget.select()}
      searchable
      limit={MOST_OPTIONS}
      allowDeselect={false}
      disabled={!names.isEnabled}
      nothingFoundMessage={names.isFetching ? common.loading : common.noMatch}
      rightSection={names.isFetching ? <Loader size={12} /> : undefined}
    />
  )
}

function CreatableLevel({ place, level, onChange }: LevelProps): ReactNode {
  const t = useMessages(catalogMessages)
  const names = useNamespaces(place, level)
  const value = place.chosen[level] ?? ''
  // Held here while it is typed, since an empty name would fall back to the connection's default.
  const [typed, setTyped] = useState<string>()
  return (
    <Autocomplete
      label={t[level]}
      placeholder={t.chooseOrType}
      description={
        value && names.data?.includes(value) === false
          ? level === 'schema'
            ? t.newSchema
            : t.newDatabase
          : t.chooseOrType
      }
      data={names.data ?? []}
      filter={typed === undefined ? ({ options }) => options.slice(0, MOST_OPTIONS) : undefined}
      limit={MOST_OPTIONS}
      maxLength={place.manifest.names.maxLength}
      value={typed ?? value}
      onChange={(name) => {
        setTyped(name)
        onChange(name.trim() || undefined)
      }}
      onBlur={() => setTyped(undefined)}
      disabled={!names.isEnabled}
    />
  )
}

/** A path, which is completed one folder at a time. */
function FolderLevel({ place, allowNew, onChange }: LevelProps): ReactNode {
  const t = useMessages(catalogMessages)
  const { value, ...typing } = useTyped(place.chosen.folder ?? '', (path) => onChange(path.trim() || undefined))
  const parent = value.slice(0, value.lastIndexOf('/') + 1)
  const names = useNamespaces(place, 'folder', useFilled(parent) || undefined).data ?? []
  return (
    <Autocomplete
      {...typing}
      label={t.folder}
      placeholder={t.ownFolder}
      description={useFilledNote(value) ?? (allowNew ? t.newFolderHelp : t.folderHelp)}
      data={names.map((name) => parent + name)}
      limit={MOST_OPTIONS}
      maxLength={1_024}
      spellCheck={false}
      value={value}
    />
  )
}

interface NamespacePickerProps {
  readonly place: Place
  /** A schema, a folder or a database of time series that does not exist yet may be typed. */
  readonly allowNew?: boolean
  readonly onChange: (namespace: Namespace) => void
}

/** One input for each level of the connector. */
export function NamespacePicker({ place, allowNew, onChange }: NamespacePickerProps): ReactNode {
  const { levels, seriesModel } = place.manifest
  return levels.map((level, depth) => {
    const Level =
      level === 'folder'
        ? FolderLevel
        : allowNew && (level === 'schema' || seriesModel)
          ? CreatableLevel
          : ExistingLevel
    // What lies within another choice goes with it.
    const inner = Object.fromEntries(levels.slice(depth + 1).map((name) => [name, undefined]))
    const choose = (name: string | undefined): void => onChange({ ...place.chosen, ...inner, [level]: name })
    return <Level key={level} place={place} level={level} allowNew={allowNew} onChange={choose} />
  })
}

/** Why the databases or folders cannot be listed, when they cannot. */
export function NamespaceError({ place }: { place: Place }): ReactNode {
  const names = useFirstLevel(place)
  return <ErrorNotice error={names.error} onRetry={names.refetch} />
}
