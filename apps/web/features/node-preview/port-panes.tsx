import { Text } from '@mantine/core'
import { PORT_LABELS, problemText, type JobNode, type NodePreview } from '@penstock/core'
import { memo, type ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Notice } from '@/ui/notice.tsx'
import { marksOf } from './column-marks.ts'
import { previewMessages } from './messages.ts'
import { PreviewGrid } from './preview-grid.tsx'
import classes from './preview.module.css'

interface PortPanesProps {
  readonly preview: NodePreview
  readonly side: 'inputs' | 'outputs'
  readonly kind: JobNode['kind']
  /** The column that was asked for by name. */
  readonly found: string | undefined
  /** The first column that the node's settings name. */
  readonly used: string | undefined
}

function Panes({ preview, side, kind, found, used }: PortPanesProps): ReactNode {
  const t = useMessages(previewMessages)
  const { locale } = useLocale()
  const isSink = kind === 'sink'
  const isWritten = isSink && side === 'outputs'
  return preview[side].map((port, place) => {
    const title = isWritten ? t.asWritten : (PORT_LABELS[port.port]?.[locale] ?? port.port)
    const marks = marksOf(preview, port, isSink)
    const isFailed = port.port === 'failed'
    return (
      <section key={`${place} ${port.table}`} aria-label={title} className={classes.port}>
        <div className={classes.title}>
          <Text fw={600} size="xs" c={isFailed && port.total > 0 ? 'var(--bad)' : undefined}>
            {title}
          </Text>
          <Clipped dimmed>{port.table}</Clipped>
          <Text size="xs" c="dimmed" ml="auto">
            {t.size(port.total, port.columns.length)}
          </Text>
        </div>
        <PreviewGrid
          label={title}
          port={port}
          marks={marks}
          focus={found ?? (side === 'outputs' ? marks.keys().next().value : undefined) ?? used}
          found={found}
          native={isWritten}
          draggable={side === 'inputs' && kind === 'transform'}
        />
      </section>
    )
  })
}

/** The rows at each of a node's inputs, or each of its outputs. Typing in the form does not redraw them. */
export const PortPanes = memo(Panes)

export function RejectedRows({ rejected }: Pick<NodePreview, 'rejected'>): ReactNode {
  const t = useMessages(previewMessages)
  const { locale } = useLocale()
  if (rejected.length === 0) return null
  return (
    <div className={classes.rejected}>
      <Notice tone="warn">
        <Text inherit fw={500}>
          {t.wouldReject}
        </Text>
        {[...new Set(rejected.map((problem) => problemText(problem, locale)))].map((text) => (
          <div key={text}>{text}</div>
        ))}
      </Notice>
    </div>
  )
}
