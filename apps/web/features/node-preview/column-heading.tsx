import { Text } from '@mantine/core'
import type { ColumnProfile, ColumnSchema } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import type { ColumnMark } from './column-marks.ts'
import { previewMessages } from './messages.ts'
import classes from './preview.module.css'

/** So that a rare value still shows. */
const LEAST_BAR_PERCENT = 8

function Histogram({ histogram }: ColumnProfile): ReactNode {
  const t = useMessages(previewMessages)
  const most = Math.max(...histogram.map(({ count }) => count))
  const titles = histogram.map(({ label, through, count }) =>
    t.bar(through === undefined || through === label ? label || t.emptyText : `${label} – ${through}`, count),
  )
  return (
    <div role="img" aria-label={titles.join('; ')} className={classes.histogram}>
      {histogram.map(({ count }, place) => (
        <span
          key={place}
          title={titles[place]}
          style={{ '--share': `${count && Math.max(LEAST_BAR_PERCENT, (100 * count) / most)}%` }}
        />
      ))}
    </div>
  )
}

interface ColumnHeadingProps {
  readonly column: ColumnSchema
  readonly type: string
  readonly profile: ColumnProfile | undefined
  readonly mark: ColumnMark | undefined
}

export function ColumnHeading({ column: { name }, type, profile, mark }: ColumnHeadingProps): ReactNode {
  const t = useMessages(previewMessages)
  return (
    <>
      <Text
        inherit
        fw={600}
        className={layout.truncate}
        title={name}
        td={mark === 'dropped' ? 'line-through' : undefined}
      >
        {name}
      </Text>
      <div className={classes.facts}>
        <span className={layout.truncate} title={type}>
          {type}
        </span>
        {mark && (
          <Text span inherit fw={600} c={mark === 'dropped' ? undefined : 'var(--tone)'}>
            {t[mark]}
          </Text>
        )}
      </div>
      {profile && (
        <>
          <Histogram {...profile} />
          <div className={classes.facts}>
            <span>{t.distinct(profile.distinct)}</span>
            <Text span inherit c={profile.nulls > 0 ? 'var(--warn)' : undefined}>
              {t.nulls(profile.nulls)}
            </Text>
          </div>
        </>
      )}
    </>
  )
}
