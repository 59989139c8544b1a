import { Switch } from '@mantine/core'
import type { Route } from '@penstock/core'
import type { ReactNode } from 'react'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Section } from '@/ui/section.tsx'
import { seriesMessages } from './messages.ts'

/** In any case, it is what both models call their time column. */
const TIME = 'time'

/** An incremental job must keep its target. */
function byTime({ source, sink }: Route): Route {
  // Names that are given by position start with the time's.
  const tables = source.tables.map((table) => ({ ...table, cursor: Object.keys(table.options?.['schema'] ?? {})[0] }))
  return {
    source: { ...source, cursor: TIME, tables },
    sink: {
      ...sink,
      mode: sink.mode === 'upsert' ? 'upsert' : 'append',
      create: sink.create === 'recreate' ? 'if-missing' : sink.create,
    },
  }
}

function inFull({ source, sink }: Route): Route {
  const tables = source.tables.map((table) => ({ ...table, cursor: undefined, lookback: undefined }))
  return { source: { ...source, cursor: undefined, tables }, sink }
}

export function ByTimeSection({
  route,
  incremental,
  onChange,
}: RouteEditorProps & { incremental: boolean }): ReactNode {
  const t = useMessages(seriesMessages)
  return (
    <Section title={t.whatToRead}>
      <Switch
        label={t.byTime}
        description={
          <>
            {t.byTimeHelp}
            <br />
            {t.perDevice}
          </>
        }
        checked={incremental}
        onChange={(event) => onChange((event.currentTarget.checked ? byTime : inFull)(route))}
      />
    </Section>
  )
}
