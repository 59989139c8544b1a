import { Autocomplete, Loader, Select } from '@mantine/core'
import type { Namespace, NamespaceLevel } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { useNamespaces, type Place } from '@/data/catalog.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { catalogMessages } from './messages.ts'

const MOST_OPTIONS = 200

interface LevelProps {
  readonly place: Place
  readonly level: NamespaceLevel
  readonly onChange: (name: string | undefined) => void
}

function ExistingLevel({ place, level, onChange }: LevelProps): ReactNode {
  const t = useMessages(catalogMessages)
  const common = useMessages(commonMessages)
  const names = useNamespaces(place, level)
  const value = place.namespace[level]
  return (
    <Select
      label={t[level]}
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
  const value = place.namespace[level] ?? ''
  // Held here while it is typed, since an empty name would fall back to the connection's default.
  const [typed, setTyped] = useState<string>()
  return (
    <Autocomplete
      label={t[level]}
      placeholder={t.chooseOrType}
      description={value && names.data?.includes(value) === false ? t.newSchema : t.chooseOrType}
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

interface NamespacePickerProps {
  readonly place: Place
  /** A schema that does not exist yet may be typed. */
  readonly allowNewSchema?: boolean
  readonly onChange: (namespace: Namespace) => void
}

/** One input for each level of the connector. */
export function NamespacePicker({ place, allowNewSchema, onChange }: NamespacePickerProps): ReactNode {
  return place.manifest.levels.map((level) => {
    const Level = allowNewSchema && level === 'schema' ? CreatableLevel : ExistingLevel
    const { database } = place.namespace
    const choose = (name: string | undefined): void =>
      onChange(level === 'database' ? { database: name, schema: undefined } : { database, schema: name })
    return <Level key={level} place={place} level={level} onChange={choose} />
  })
}

/** Why the databases cannot be listed, when they cannot. */
export function NamespaceError({ place }: { place: Place }): ReactNode {
  const databases = useNamespaces(place, 'database')
  return <ErrorNotice error={databases.error} onRetry={databases.refetch} />
}
