import { PORT_LABELS, problemText, type Problem } from '@penstock/core'
import { IconAlertTriangleFilled, IconCopy, IconPencil, IconPlus, IconTrash } from '@tabler/icons-react'
import { Handle, Position, type NodeProps } from '@xyflow/react'
import { memo, use, type ReactNode } from 'react'
import { statusMessages } from '@/features/runs/messages.ts'
import { StatusIcon } from '@/features/runs/status.tsx'
import { formatBrief } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import type { CardData, CardNode } from './flow-elements.ts'
import { portHeight } from './geometry.ts'
import { beside, GraphActionsContext } from './graph-actions.ts'
import { selectionOf } from './graph-edits.ts'
import { HoverButton } from './hover-button.tsx'
import { canvasMessages } from './messages.ts'
import classes from './node-card.module.css'
import { EmblemIcon } from './node-icon.tsx'

const MARK_SIGNS = { added: '+', removed: '−', changed: '~' }

/** Something is yet to be done, as opposed to a server's refusal or a mistake within SQL. */
function isUnfinished({ code, at }: Problem): boolean {
  return code === 'invalid' && at?.offset === undefined
}

function Ports({ data: { id, title, inputs, outputs } }: { data: CardData }): ReactNode {
  const t = useMessages(canvasMessages)
  const { locale } = useLocale()
  const actions = use(GraphActionsContext)
  const names = outputs.map(({ port }) => port)
  const labelOf = (port: string): string | undefined =>
    port === 'in' || port === 'out' ? undefined : PORT_LABELS[port]?.[locale]
  const common = { className: classes.port, isConnectable: actions !== undefined }
  return (
    <>
      {inputs.map((port) => (
        <Handle
          key={port}
          {...common}
          id={port}
          type="target"
          position={Position.Left}
          style={{ top: portHeight(inputs, port) }}
        >
          {labelOf(port) && (
            <span className={classes.portName} data-lower={port !== inputs[0] || undefined}>
              {labelOf(port)}
            </span>
          )}
        </Handle>
      ))}
      {outputs.map(({ port, linked }) => {
        const label = labelOf(port)
        return (
          <Handle
            key={port}
            {...common}
            id={port}
            type="source"
            position={Position.Right}
            style={{ top: portHeight(names, port) }}
          >
            {label && (
              <span className={classes.portName} data-lower>
                {label}
              </span>
            )}
            {actions && (
              <button
                type="button"
                className={classes.plus}
                data-linked={linked || undefined}
                aria-label={label ? t.addAfterPort(title, label) : t.addAfter(title)}
                onClick={(event) =>
                  actions.offer({ port: { node: id, port, side: 'output' } }, beside(event.currentTarget))
                }
              >
                <IconPlus size={12} />
              </button>
            )}
          </Handle>
        )
      })}
    </>
  )
}

/** What a run did here; or else whether the node is ready, and what leaves it. */
function Footer({ data: { kind, figures, problem, blocked, shape, mark } }: { data: CardData }): ReactNode {
  const t = useMessages(canvasMessages)
  const statuses = useMessages(statusMessages)
  const { locale } = useLocale()
  if (mark) return <span className={classes.toned}>{`${MARK_SIGNS[mark]} ${t[mark]}`}</span>
  const reached = figures && (figures.status !== 'waiting' || figures.rows !== undefined)
  if (reached && (!problem || figures.status === 'failed')) {
    const { status, rows, written, rate, rejected } = figures
    const counted = rows !== undefined && status !== 'failed'
    return (
      <>
        <StatusIcon status={status} size={13} />
        <span className={classes.count} title={statuses[status]}>
          {counted ? t[written ? 'written' : 'rows'](rows) : statuses[status]}
        </span>
        {rejected > 0 ? (
          <span className={classes.rejected}>{t.rejected(formatBrief(rejected, locale))}</span>
        ) : (
          rate !== undefined && <span className={classes.rate}>{t.perSecond(formatBrief(rate, locale))}</span>
        )}
      </>
    )
  }
  // A node that only lacks an edge onwards already knows its columns.
  if (problem && shape?.columns === undefined) {
    return (
      <span className={classes.toned}>
        <IconAlertTriangleFilled size={12} aria-hidden />
        {isUnfinished(problem) ? t.unfinished : t.broken}
      </span>
    )
  }
  if (blocked) return <span>{t.blocked}</span>
  if (!shape) return <span>{figures ? t.notReached : t[kind]}</span>
  return <span>{shape.columns === undefined ? t.tables(shape.tables) : t.columns(shape.columns)}</span>
}

function toneOf({ mark, problem, figures }: CardData): string | undefined {
  if (mark) return { added: 'good', removed: 'bad', changed: 'warn' }[mark]
  if (problem) return isUnfinished(problem) && figures?.status !== 'failed' ? 'warn' : 'bad'
  return figures?.status === 'running' ? 'accent' : undefined
}

const Card = memo(function Card({ data }: { data: CardData }): ReactNode {
  const t = useMessages(canvasMessages)
  const { locale } = useLocale()
  const actions = use(GraphActionsContext)
  const { id, kind, emblem, title, summary, problem, mark } = data
  const tone = toneOf(data)
  const alone = selectionOf({ nodes: [id] })
  return (
    <div
      className={classes.card}
      data-kind={kind}
      data-mark={mark}
      data-tone={tone}
      style={tone ? { '--tone': `var(--${tone})` } : undefined}
    >
      <div className={classes.head}>
        <span className={classes.emblem}>
          <EmblemIcon {...emblem} size={20} />
        </span>
        <span className={classes.title} title={title}>
          {title}
        </span>
        <span className={classes.summary} title={summary}>
          {summary}
        </span>
      </div>
      <div className={classes.footer}>
        <Footer data={data} />
      </div>
      {problem && (
        <div role="note" className={classes.problem} title={problemText(problem, locale)}>
          {problem.message[locale]}
        </div>
      )}
      {actions && (
        <div className={`${classes.tools} nodrag`}>
          <HoverButton icon={IconPencil} label={t.open} onClick={() => actions.open(id)} />
          <HoverButton icon={IconCopy} label={t.duplicate} onClick={() => actions.duplicate(alone)} />
          <HoverButton icon={IconTrash} label={t.remove} onClick={() => actions.remove(alone)} />
        </div>
      )}
      <Ports data={data} />
    </div>
  )
})

/** React Flow also passes the position, which would redraw the card at every step of a drag. */
export function NodeCard({ data }: NodeProps<CardNode>): ReactNode {
  return <Card data={data} />
}
