import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { usePreview } from '@/data/catalog.ts'
import type { Plan } from '@/features/route/planned-route.tsx'
import type { SourceTable } from '@penstock/core'
import { useMessages } from '@/i18n/use-messages.ts'
import { roleMessages } from './messages.ts'
import type { Item, Role, SeriesModel } from './role-model.ts'
import classes from './roles.module.css'

interface RoleExampleProps {
  readonly plan: Plan
  readonly reading: SourceTable
  readonly model: SeriesModel
  readonly items: Readonly<Record<Role, readonly Item[]>>
  /** What the path or the table's name starts with, and what ends it where no field does. */
  readonly parent: string | undefined
  readonly name: string | undefined
}

/** As IoTDB shows a level of a path. */
function node(name: string): string {
  return /^(?!\d+$)[\w\u2e80-\u9fff]+$/.test(name) ? name : `\`${name.replaceAll('`', '``')}\``
}

/** Where the source's first row would go. */
export function RoleExample({ plan, reading, model, items, parent, name }: RoleExampleProps): ReactNode {
  const t = useMessages(roleMessages)
  const preview = usePreview(plan.source, reading).data
  function valueOf({ name: target, field, column }: Item): string {
    const place = preview?.columns.findIndex((other) => other.name === column?.name) ?? -1
    const value = column ? preview?.rows[0]?.[place] : field?.constant
    return value === undefined ? `‹${target}›` : (value ?? 'NULL')
  }
  const [[device], [time], [measurement]] = [items.device, items.time, items.measurement]
  const own = device ? valueOf(device) : name
  const tags = items.tag.map((tag) => `${tag.name.toLowerCase()}=${valueOf(tag)}`).join(', ')
  const point = measurement
    ? `${model === 'tree' ? node(measurement.name) : measurement.name.toLowerCase()} = ${valueOf(measurement)}`
    : '…'
  return (
    <section aria-label={t.example} className={classes.example}>
      <Text inherit c="dimmed" flex="none">
        {t.example}
      </Text>
      <code>
        {parent}
        {parent && own !== undefined && '.'}
        {own !== undefined && <b>{model === 'tree' ? node(own) : own.toLowerCase()}</b>}
        {tags && ` (${tags})`}
        {model === 'tree' ? '.' : ' '}
        {point}
      </code>
      {(time ?? model !== 'tsfile') && (
        <Text inherit c="dimmed" flex="none" maw="35%" truncate>
          @ {time ? valueOf(time) : t.runTime}
        </Text>
      )}
    </section>
  )
}
