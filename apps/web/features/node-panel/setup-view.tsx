import { Stack } from '@mantine/core'
import { optionFields, problemText, specOf, type JobNode, type OptionField, type Problem } from '@penstock/core'
import type { ReactNode } from 'react'
import { NodePreview } from '@/features/node-preview/node-preview.tsx'
import type { PreviewState } from '@/features/node-preview/use-node-preview.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { panelMessages } from './messages.ts'
import type { PartProps } from './panel-props.ts'
import classes from './panel.module.css'

function fieldsOf(node: JobNode): OptionField[] {
  return node.kind === 'transform' ? optionFields(specOf(node.transform)) : []
}

function hasInput(node: JobNode, { at }: Problem): boolean {
  const [setting, name] = at?.path ?? []
  return setting === 'only' || fieldsOf(node).some((field) => field.name === name)
}

interface SetupViewProps extends PartProps<JobNode> {
  readonly preview: PreviewState
  /** Takes the place of the rows that leave it. */
  readonly output?: ReactNode
  readonly children: ReactNode
}

/** A node's main settings and the faults that no input shows, beside its rows. */
export function SetupView({ document, node, shapes, preview, output, onOpen, children }: SetupViewProps): ReactNode {
  const t = useMessages(panelMessages)
  const { locale } = useLocale()
  const faults = shapes.data.nodes[node.id]!.problems.filter((problem) => !hasInput(node, problem))
  return (
    <div className={layout.row}>
      <section
        aria-label={t.settings}
        className={classes.settings}
        data-wide={fieldsOf(node).some(({ sql }) => sql === 'query') || undefined}
      >
        <div className={classes.form}>{children}</div>
        {(faults.length > 0 || shapes.error) && (
          <div className={classes.faults}>
            <ErrorNotice error={shapes.error} onRetry={shapes.refetch} />
            {faults.length > 0 && (
              <Notice tone={faults.every(({ code }) => code === 'invalid') ? 'warn' : 'bad'}>
                <Stack gap={4}>
                  {faults.map((problem) => (
                    <div key={problem.message.en}>{problemText(problem, locale)}</div>
                  ))}
                </Stack>
              </Notice>
            )}
          </div>
        )}
      </section>
      <NodePreview
        document={document}
        node={node}
        shapes={shapes.data.nodes}
        state={preview}
        output={output}
        onOpen={onOpen}
      />
    </div>
  )
}
