import { Box } from '@mantine/core'
import { useLocalStorage } from '@mantine/hooks'
import { isBlankSource, type JobDocument, type JobNode } from '@penstock/core'
import { IconDragDrop } from '@tabler/icons-react'
import { MiniMap, ReactFlowProvider } from '@xyflow/react'
import { useCallback, useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { leavingTemplate } from '@/features/editor/job-views.ts'
import type { JobEditor } from '@/features/editor/use-job-editor.ts'
import { NodePanel } from '@/features/node-panel/node-panel.tsx'
import { useShapes } from '@/features/node-panel/use-shapes.ts'
import { isIncremental } from '@/features/route/incremental.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { GeneralStep } from '@/features/wizard/general-step.tsx'
import { wizardMessages } from '@/features/wizard/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { useLatest } from '@/ui/use-latest.ts'
import { useUrlState } from '@/ui/use-url-state.ts'
import { positionsOf } from './auto-layout.ts'
import { CanvasCommands } from './canvas-commands.ts'
import { CanvasToolbar, type CanvasDialog } from './canvas-toolbar.tsx'
import classes from './canvas.module.css'
import { EditableGraph } from './editable-graph.tsx'
import { useFlowElements } from './flow-elements.ts'
import type { Point } from './geometry.ts'
import { GraphActionsContext, type GraphActions, type Slot } from './graph-actions.ts'
import { edgeTo, selectionOf } from './graph-edits.ts'
import { ZoomButtons } from './graph-frame.tsx'
import { canvasMessages } from './messages.ts'
import { NodeSheet } from './node-sheet.tsx'
import { useNodeTitle } from './node-title.ts'
import { OfferList } from './offer-list.tsx'
import { Palette } from './palette.tsx'
import { ShortcutsDialog } from './shortcuts.tsx'
import { useCanvasKeys } from './use-canvas-keys.ts'
import { useRunFigures } from './use-run-figures.ts'
import { useView } from './use-view.ts'

export interface CanvasProps {
  readonly editor: JobEditor
  readonly latestRunId: string | undefined
  readonly starter: RunStarter
  readonly watermarks: ReactNode
}

function Editor({ editor, latestRunId, starter, watermarks }: CanvasProps): ReactNode {
  const { document, undo, redo } = editor
  const edit = (next: JobDocument): void => editor.edit(leavingTemplate(document, next))
  const t = useMessages(canvasMessages)
  const wizard = useMessages(wizardMessages)
  const view = useView()
  const titleOf = useNodeTitle()
  const [inUrl, setInUrl] = useUrlState()
  const [selection, select] = useState(selectionOf({}))
  const [carried, setCarried] = useState<JobNode>()
  const [offer, setOffer] = useState<{ slot: Slot; anchor: Point }>()
  const [dialog, setDialog] = useState<CanvasDialog>()
  const [paletteShown, showPalette] = useLocalStorage({
    key: 'penstock-palette',
    defaultValue: true,
    getInitialValueInEffect: false,
  })
  const searchBox = useRef<HTMLInputElement>(null)
  const opened = document.nodes.find(({ id }) => id === inUrl('node'))

  const positions = useMemo(() => positionsOf(document), [document])
  const shapes = useShapes(document)
  const figures = useRunFigures(latestRunId, document)
  const elements = useFlowElements(document, positions, { shapes: shapes.data?.nodes, figures })
  const faulty = elements.nodes.flatMap((node) =>
    node.type === 'card' && node.data.problem && node.data.figures?.status !== 'failed' ? node.data.id : [],
  )

  const commands = new CanvasCommands({ document, positions, selection, view, titleOf, edit, select })
  const latest = useLatest(commands)
  const actions = useMemo(
    (): GraphActions => ({
      open: (node) => {
        select(selectionOf({ nodes: [node] }))
        setInUrl({ node })
      },
      duplicate: (chosen) => latest.current?.duplicate(chosen),
      remove: (chosen) => latest.current?.remove(chosen),
      changeNote: (note) => latest.current?.changeNote(note),
      offer: (slot, anchor) => setOffer({ slot, anchor }),
    }),
    [latest, setInUrl],
  )
  const append = useCallback(
    (node: JobNode) => {
      const id = latest.current?.append(node)
      if (id !== undefined && isBlankSource(node)) actions.open(id)
    },
    [latest, actions],
  )

  function searchPalette(): void {
    flushSync(() => showPalette(true))
    searchBox.current?.select()
  }
  function nextFault(): void {
    const id = faulty[(faulty.indexOf(commands.current?.id ?? '') + 1) % faulty.length]!
    select(selectionOf({ nodes: [id] }))
    view.reveal(positions.get(id)!)
    view.focus(id)
  }

  const onHelp = (): void => setDialog('shortcuts')
  useCanvasKeys({ enabled: !opened, job: document, commands, actions, view, onSearch: searchPalette, onHelp })

  // A node gets the focus back once its panel has gone.
  const openedId = opened?.id
  useEffect(() => (openedId === undefined ? undefined : (): void => view.focus(openedId)), [openedId, view])

  const closeNode = (): void => setInUrl({ node: undefined })
  function closeOffer({ slot }: { slot: Slot }): void {
    setOffer(undefined)
    if ('port' in slot) view.focus(slot.port.node)
  }
  const closeDialog = (): void => setDialog(undefined)

  return (
    <div className={classes.canvas}>
      <div className={layout.row} inert={opened !== undefined}>
        {paletteShown && (
          <Palette
            firstTab={document.nodes.length === 0 ? 'source' : 'transform'}
            searchBox={searchBox}
            onAdd={append}
            onCarry={setCarried}
          />
        )}
        <GraphActionsContext value={actions}>
          <EditableGraph
            ref={view.frame}
            {...{ document, positions, elements, selection, commands, actions, carried }}
            onChange={edit}
            onSelect={select}
          >
            <CanvasToolbar
              {...{ undo, redo, paletteShown }}
              incremental={isIncremental(document)}
              faulty={faulty.length}
              checkError={shapes.error}
              onTogglePalette={() => showPalette(!paletteShown)}
              onTidy={() => commands.tidy()}
              onAddNote={() => commands.addNote()}
              onNextFault={nextFault}
              onDialog={setDialog}
            />
            <ZoomButtons />
            {elements.nodes.length > 0 ? (
              <MiniMap pannable zoomable width={144} height={84} nodeBorderRadius={12} nodeColor={minimapColor} />
            ) : (
              <div className={classes.hint}>
                <Empty icon={IconDragDrop} title={t.emptyTitle} description={t.emptyHelp} />
              </div>
            )}
          </EditableGraph>
        </GraphActionsContext>
      </div>
      {opened && (
        <NodeSheet label={t.nodeSettings(titleOf(opened))} onClose={closeNode}>
          <NodePanel
            key={opened.id}
            document={document}
            nodeId={opened.id}
            starter={starter}
            onChange={edit}
            onOpen={actions.open}
            onClose={closeNode}
          />
        </NodeSheet>
      )}
      {offer && (
        <OfferList
          document={document}
          {...offer}
          onAdd={(node) => {
            setOffer(undefined)
            const id = commands.add(node, offer.slot)
            if (id !== undefined) actions.open(id)
          }}
          onLink={(port, node) => {
            closeOffer(offer)
            commands.link(edgeTo(document, port, node))
          }}
          onClose={() => closeOffer(offer)}
        />
      )}
      {dialog === 'shortcuts' && <ShortcutsDialog onClose={closeDialog} />}
      {dialog === 'settings' && (
        <Dialog title={t.jobSettings} width={860} onClose={closeDialog}>
          <Box m={-20} mt={-16}>
            <GeneralStep
              settings={document.settings}
              onChange={(settings) => edit({ ...document, settings })}
              onParameters={(parameters) => edit({ ...document, parameters })}
            />
          </Box>
        </Dialog>
      )}
      {dialog === 'watermarks' && (
        <Dialog title={wizard.watermarks} width={1040} onClose={closeDialog}>
          <Box className={`${layout.card} ${layout.column}`} h="min(440px, 64vh)">
            {watermarks}
          </Box>
        </Dialog>
      )}
    </div>
  )
}

function minimapColor({ type }: { type?: string }): string | undefined {
  return type === 'note' ? 'var(--note-line)' : undefined
}

export function CanvasEditor(props: CanvasProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Editor {...props} />
    </ReactFlowProvider>
  )
}
