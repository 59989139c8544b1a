import { Button, Divider, Tooltip } from '@mantine/core'
import { problemText, toProblem } from '@penstock/core'
import {
  IconAlertTriangleFilled,
  IconArrowBackUp,
  IconArrowForwardUp,
  IconKeyboard,
  IconLayoutSidebarLeftCollapse,
  IconLayoutSidebarLeftExpand,
  IconNote,
  IconRipple,
  IconSettings,
  IconSitemap,
} from '@tabler/icons-react'
import { Panel } from '@xyflow/react'
import type { ReactNode } from 'react'
import type { Undoing } from '@/features/editor/use-job-editor.ts'
import { wizardMessages } from '@/features/wizard/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import classes from './graph.module.css'
import { canvasMessages } from './messages.ts'

export type CanvasDialog = 'settings' | 'watermarks' | 'shortcuts'

interface CanvasToolbarProps extends Undoing {
  readonly paletteShown: boolean
  readonly incremental: boolean
  /** How many nodes have a problem. */
  readonly faulty: number
  /** Why the nodes' columns are not known. */
  readonly checkError: Error | null
  readonly onTogglePalette: () => void
  readonly onTidy: () => void
  readonly onAddNote: () => void
  readonly onNextFault: () => void
  readonly onDialog: (dialog: CanvasDialog) => void
}

const QUIET = { variant: 'subtle', color: 'gray', h: 26, px: 7 } as const

export function CanvasToolbar(props: CanvasToolbarProps): ReactNode {
  const { undo, redo, paletteShown, incremental, faulty, checkError, onDialog } = props
  const t = useMessages(canvasMessages)
  const { watermarks } = useMessages(wizardMessages)
  const { locale } = useLocale()
  const warning = { ...QUIET, c: 'var(--warn)', leftSection: <IconAlertTriangleFilled size={14} /> }
  return (
    <>
      <Panel position="top-left" role="toolbar" aria-label={t.tools} className={classes.panel}>
        <IconButton
          icon={paletteShown ? IconLayoutSidebarLeftCollapse : IconLayoutSidebarLeftExpand}
          label={paletteShown ? t.hidePalette : t.showPalette}
          onClick={props.onTogglePalette}
        />
        <Divider orientation="vertical" m={3} />
        <IconButton icon={IconArrowBackUp} label={t.undo} disabled={!undo} onClick={undo} />
        <IconButton icon={IconArrowForwardUp} label={t.redo} disabled={!redo} onClick={redo} />
        <Divider orientation="vertical" m={3} />
        <IconButton icon={IconSitemap} label={t.tidy} onClick={props.onTidy} />
        <IconButton icon={IconNote} label={t.addNote} onClick={props.onAddNote} />
        <IconButton icon={IconKeyboard} label={t.shortcuts} onClick={() => onDialog('shortcuts')} />
      </Panel>
      <Panel position="top-right" className={classes.panel}>
        {checkError && (
          <Tooltip label={problemText(toProblem(checkError), locale)}>
            <Button {...warning} component="span" role="status" tabIndex={0} style={{ cursor: 'help' }}>
              {t.unchecked}
            </Button>
          </Tooltip>
        )}
        {faulty > 0 && (
          <Button {...warning} onClick={props.onNextFault}>
            {t.problems(faulty)}
          </Button>
        )}
        {incremental && (
          <Button {...QUIET} leftSection={<IconRipple size={15} />} onClick={() => onDialog('watermarks')}>
            {watermarks}
          </Button>
        )}
        <Button {...QUIET} leftSection={<IconSettings size={15} />} onClick={() => onDialog('settings')}>
          {t.jobSettings}
        </Button>
      </Panel>
    </>
  )
}
