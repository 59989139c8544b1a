import { IconTrash } from '@tabler/icons-react'
import { NodeResizeControl, type NodeProps } from '@xyflow/react'
import { use, useState, type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import type { NoteNode } from './flow-elements.ts'
import { GraphActionsContext } from './graph-actions.ts'
import { selectionOf } from './graph-edits.ts'
import classes from './graph.module.css'
import { HoverButton } from './hover-button.tsx'
import { canvasMessages } from './messages.ts'

const LONGEST = 10_000

export function NoteCard({ data: note, selected }: NodeProps<NoteNode>): ReactNode {
  const t = useMessages(canvasMessages)
  const actions = use(GraphActionsContext)
  // A note that has just been added is ready to be written in.
  const [writing, setWriting] = useState(selected && note.text === '')
  if (!actions) return <div className={classes.note}>{note.text}</div>
  return (
    <>
      {writing ? (
        <textarea
          className={`${classes.note} nodrag nowheel`}
          aria-label={t.note}
          autoFocus
          maxLength={LONGEST}
          // The text comes back through React Flow a moment later, which would move the caret.
          defaultValue={note.text}
          onChange={(event) => actions.changeNote({ ...note, text: event.currentTarget.value })}
          onKeyDown={({ key, currentTarget }) => key === 'Escape' && currentTarget.parentElement?.focus()}
          onFocus={({ currentTarget }) => currentTarget.setSelectionRange(LONGEST, LONGEST)}
          onBlur={() => setWriting(false)}
        />
      ) : (
        <div
          role="button"
          tabIndex={0}
          className={classes.note}
          data-empty={note.text === '' || undefined}
          onDoubleClick={() => setWriting(true)}
          onKeyUp={({ key }) => key === 'Enter' && setWriting(true)}
        >
          {note.text || t.emptyNote}
        </div>
      )}
      <div className={`${classes.noteTools} nodrag`}>
        <HoverButton
          icon={IconTrash}
          label={t.remove}
          onClick={() => actions.remove(selectionOf({ notes: [note.id] }))}
        />
      </div>
      <NodeResizeControl className={classes.noteCorner} minWidth={96} minHeight={40} autoScale={false} />
    </>
  )
}
