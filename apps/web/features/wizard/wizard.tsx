import { Button, Tabs } from '@mantine/core'
import { isIncrementalTemplate, routesOf, type JobDocument, type Manifest, type Route } from '@penstock/core'
import { IconArrowRight, IconMapOff, IconRipple } from '@tabler/icons-react'
import { useMemo, type ReactNode } from 'react'
import { usePlace } from '@/data/catalog.ts'
import { useConnections } from '@/data/studio.ts'
import { MessageStep } from '@/features/alert/message-step.tsx'
import { RowsStep, watchesOneTable } from '@/features/alert/rows-step.tsx'
import { sendsOnlyMessages } from '@/features/alert/sends-messages.ts'
import { CursorStep } from '@/features/cursor/cursor-step.tsx'
import { FieldMapping } from '@/features/field-mapping/field-mapping.tsx'
import { isIncremental } from '@/features/route/incremental.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { TableMapping } from '@/features/table-mapping/table-mapping.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { useUrlState } from '@/ui/use-url-state.ts'
import { EndpointsStep } from './endpoints-step.tsx'
import { GeneralStep } from './general-step.tsx'
import { wizardMessages } from './messages.ts'
import { SyncStep } from './sync-step.tsx'
import { TEMPLATE_ENDS } from './template-ends.ts'
import classes from './wizard.module.css'

const STEPS = ['endpoints', 'rows', 'tables', 'fields', 'cursor', 'message', 'sync', 'general'] as const
type Step = (typeof STEPS)[number]

const ALERT_STEPS: readonly Step[] = ['endpoints', 'rows', 'message', 'general']

function stepsOf(document: JobDocument, { source }: Route, target: Manifest | undefined): readonly Step[] {
  const isAlert = document.template === 'wecom-alert'
  if (isAlert && watchesOneTable(source)) return ALERT_STEPS
  const hasMessage = isAlert || target?.sink?.messages?.show !== undefined
  const needed: Partial<Record<Step, boolean>> = { rows: false, cursor: isIncremental(document), message: hasMessage }
  return STEPS.filter((step) => needed[step] ?? true)
}

function withRoute(document: JobDocument, { source, sink }: Route): JobDocument {
  return { ...document, nodes: document.nodes.map((node) => [source, sink].find(({ id }) => id === node.id) ?? node) }
}

interface WizardProps {
  readonly document: JobDocument
  readonly onChange: (document: JobDocument) => void
  readonly starter: RunStarter
  /** Follows the steps of an incremental job. */
  readonly watermarks: ReactNode
}

/** The steps of the sync templates. They can be visited in any order. */
export function Wizard({ document, onChange, starter, watermarks }: WizardProps): ReactNode {
  const t = useMessages(wizardMessages)
  const [inUrl, setInUrl] = useUrlState()
  const [route, ...otherRoutes] = useMemo(() => routesOf(document), [document])
  const connections = useConnections().data
  const target = usePlace(route?.sink ?? { connection: '' })?.manifest
  if (!route || otherRoutes.length > 0)
    return <Empty icon={IconMapOff} title={t.noWizard} description={t.noWizardHelp} />

  const incremental = isIncremental(document)
  const steps = stepsOf(document, route, target)
  const views = incremental ? [...steps, 'watermarks' as const] : steps
  const step = views.find((known) => known === inUrl('step')) ?? STEPS[0]
  const next = step === 'watermarks' ? undefined : steps[steps.indexOf(step) + 1]
  const editing: RouteEditorProps = {
    route,
    settings: document.settings,
    onChange: (changed) => onChange(withRoute(document, changed)),
  }
  return (
    <Tabs
      value={step}
      onChange={(chosen) => setInUrl({ step: chosen ?? undefined })}
      className={layout.column}
      pos="relative"
      style={{ overflow: 'hidden' }}
    >
      <Tabs.List aria-label={t.steps} px={4} h={42} className={classes.steps}>
        {steps.map((value, index) => (
          <Tabs.Tab
            key={value}
            value={value}
            leftSection={
              <span className={classes.number} aria-hidden>
                {index + 1}
              </span>
            }
          >
            {t[value]}
          </Tabs.Tab>
        ))}
        {incremental && (
          <Tabs.Tab value="watermarks" leftSection={<IconRipple size={16} />}>
            {t.watermarks}
          </Tabs.Tab>
        )}
      </Tabs.List>
      {next && (
        <Button
          variant="subtle"
          pos="absolute"
          top={6}
          right={10}
          px={8}
          rightSection={<IconArrowRight size={14} />}
          onClick={() => setInUrl({ step: next })}
        >
          {t.next}
        </Button>
      )}
      <Tabs.Panel key={step} value={step} className={layout.column}>
        {step === 'endpoints' && (
          <EndpointsStep {...editing} only={document.template && TEMPLATE_ENDS[document.template]} />
        )}
        {step === 'tables' && (
          <TableMapping {...editing} onOpenFields={(table) => setInUrl({ step: 'fields', table })} />
        )}
        {step === 'fields' && (
          <FieldMapping
            {...editing}
            incremental={incremental}
            tableName={inUrl('table')}
            onChooseTable={(table) => setInUrl({ table })}
          />
        )}
        {step === 'cursor' && <CursorStep {...editing} />}
        {step === 'rows' && <RowsStep {...editing} />}
        {step === 'message' && <MessageStep {...editing} incremental={incremental} />}
        {step === 'watermarks' && watermarks}
        {step === 'sync' && (
          <SyncStep
            {...editing}
            incremental={incremental}
            needsCursor={isIncrementalTemplate(document.template)}
            starter={starter}
          />
        )}
        {step === 'general' && (
          <GeneralStep
            settings={document.settings}
            unverifiable={sendsOnlyMessages(document, connections)}
            onChange={(settings) => onChange({ ...document, settings })}
            onParameters={(parameters) => onChange({ ...document, parameters })}
          />
        )}
      </Tabs.Panel>
    </Tabs>
  )
}
