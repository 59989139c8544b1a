import { Box, Stack, Tabs, Text } from '@mantine/core'
import { manifests } from '@penstock/connectors/manifests'
import { checkJob, splitScript, type JobDocument, type ScriptNode } from '@penstock/core'
import dynamic from 'next/dynamic'
import { useDeferredValue, useMemo, type ReactNode } from 'react'
import { usePlace } from '@/data/catalog.ts'
import { useJobParameters } from '@/data/job-parameters.ts'
import { useConnections } from '@/data/studio.ts'
import { RunSettings } from '@/features/general/run-settings.tsx'
import { ParametersSection } from '@/features/parameters/parameters-section.tsx'
import { EndpointInputs } from '@/features/wizard/endpoints-step.tsx'
import { wizardMessages } from '@/features/wizard/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Loaded, LoadingRows } from '@/ui/loaded.tsx'
import { ProblemNotice } from '@/ui/notice.tsx'
import { PageBody } from '@/ui/page.tsx'
import { TimeZoneSelect } from '@/ui/time-zone-select.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { scriptMessages } from './messages.ts'

const ScriptCode = dynamic(async () => (await import('./script-code.tsx')).ScriptCode, {
  ssr: false,
  loading: LoadingRows,
})

const SQL_CONNECTORS = manifests.filter(({ sql }) => sql).map(({ id }) => id)

interface ScriptEditorProps {
  readonly document: JobDocument
  readonly node: ScriptNode
  readonly onChange: (document: JobDocument) => void
}

/** How many statements the script has, or what keeps it from running. */
function ScriptStatus({ document, node }: Omit<ScriptEditorProps, 'onChange'>): ReactNode {
  const t = useMessages(scriptMessages)
  const manifest = usePlace(node)?.manifest
  const found = useMemo(() => {
    if (!manifest?.sql || !node.script.trim()) return undefined
    return checkJob(document, () => manifest)[0] ?? splitScript(node.script, manifest.sql).length
  }, [document, node.script, manifest])
  if (typeof found === 'object') return <ProblemNotice problem={found} />
  return found !== undefined && <Text fw={500}>{t.statements(found)}</Text>
}

function ScriptStep({ document, node, onChange }: ScriptEditorProps): ReactNode {
  const t = useMessages(scriptMessages)
  const connections = useConnections()
  const manifest = usePlace(node)?.manifest
  const checked = useDeferredValue(useMemo(() => ({ document, node }), [document, node]))
  const change = (changed: ScriptNode): void =>
    onChange({ ...document, nodes: document.nodes.map((each) => (each === node ? changed : each)) })
  return (
    <div className={layout.row}>
      <Box className={layout.column}>
        <ScriptCode manifest={manifest} value={node.script} onChange={(script) => change({ ...node, script })} />
      </Box>
      <Stack w={290} flex="none" p="md" gap="sm" style={{ borderLeft: '1px solid var(--line)', overflow: 'auto' }}>
        <Loaded query={connections}>
          {(all) => (
            <EndpointInputs
              node={node}
              connections={all}
              only={SQL_CONNECTORS}
              fit={(moved) => moved}
              onChange={change}
            />
          )}
        </Loaded>
        <ScriptStatus {...checked} />
        <Text c="dimmed" size="xs">
          {t.howItRuns}
        </Text>
        <Text c="dimmed" size="xs">
          {t.retries}
        </Text>
      </Stack>
    </div>
  )
}

function SettingsStep({ document, onChange }: Omit<ScriptEditorProps, 'node'>): ReactNode {
  const t = useMessages(wizardMessages)
  const parameters = useJobParameters()
  const { settings } = document
  return (
    <PageBody>
      <Stack gap={24}>
        <RunSettings
          settings={settings}
          movesRows={false}
          onChange={(next) => onChange({ ...document, settings: next })}
        />
        <TimeZoneSelect
          styles={{ wrapper: { maxWidth: 260 } }}
          label={t.timeZone}
          value={settings.timeZone}
          onChange={(timeZone) => onChange({ ...document, settings: { ...settings, timeZone } })}
        />
        {parameters && (
          <ParametersSection parameters={parameters} onChange={(next) => onChange({ ...document, parameters: next })} />
        )}
      </Stack>
    </PageBody>
  )
}

/** Takes the wizard's place for a job that is a SQL script. */
export function ScriptEditor(props: ScriptEditorProps): ReactNode {
  const t = useMessages(scriptMessages)
  const wizard = useMessages(wizardMessages)
  const [inUrl, setInUrl] = useUrlState()
  const step = inUrl('step') === 'general' ? 'general' : 'script'
  return (
    <Tabs value={step} onChange={(chosen) => setInUrl({ step: chosen ?? undefined })} className={layout.column}>
      <Tabs.List aria-label={wizard.steps} px={4} h={42}>
        <Tabs.Tab value="script">{t.sql}</Tabs.Tab>
        <Tabs.Tab value="general">{wizard.general}</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel key={step} value={step} className={layout.column}>
        {step === 'script' ? <ScriptStep {...props} /> : <SettingsStep {...props} />}
      </Tabs.Panel>
    </Tabs>
  )
}
