import { SegmentedControl, Tooltip } from '@mantine/core'
import { IconCode, IconListNumbers, IconSchema, IconSql } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import type { JobView } from './job-views.ts'
import { editorMessages } from './messages.ts'
import classes from './workspace.module.css'

const ICONS = { wizard: IconListNumbers, canvas: IconSchema, script: IconSql, yaml: IconCode }

interface ViewSwitchProps {
  readonly view: JobView
  readonly offered: readonly JobView[]
  readonly onChange: (view: JobView) => void
}

export function ViewSwitch({ view, offered, onChange }: ViewSwitchProps): ReactNode {
  const t = useMessages(editorMessages)
  const views = offered.map((value) => {
    const Icon = ICONS[value]
    const label = (
      <Tooltip label={t[`${value}Help`]}>
        <span className={classes.view}>
          <Icon size={15} aria-hidden />
          <span>{t[value]}</span>
        </span>
      </Tooltip>
    )
    return { value, label }
  })
  return (
    <SegmentedControl
      size="xs"
      aria-label={t.view}
      withItemsBorders={false}
      transitionDuration={0}
      styles={{ label: { padding: 0 } }}
      data={views}
      value={view}
      onChange={onChange}
    />
  )
}
