import { Button, Group, Stack } from '@mantine/core'
import { formatCount, say } from '@penstock/core'
import { IconGripVertical, IconPlus, IconX } from '@tabler/icons-react'
import { useRef, useState, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { useMessages, type Catalog } from '@/i18n/use-messages.ts'
import classes from './row-list.module.css'

const ROWS_AT_FIRST = 40
const KEY_STEPS: Readonly<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 }

const GRIP = <IconGripVertical size={14} />
const CROSS = <IconX size={15} />

const messages = {
  add: say('Add', '添加'),
  row: (number: number) => say(`Row ${number}`, `第 ${number} 项`),
  move: (number: number) => say(`Move row ${number}: drag, or press ↑ or ↓`, `移动第 ${number} 项：拖动，或按 ↑、↓`),
  remove: (number: number) => say(`Remove row ${number}`, `移除第 ${number} 项`),
  more: (count: number) => say(`Show ${formatCount(count)} more`, `显示其余 ${formatCount(count)} 项`),
} satisfies Catalog

interface RowListProps<Row> {
  readonly label: string
  readonly rows: readonly Row[]
  readonly create: () => Row
  readonly addLabel?: string
  /** Rows are single lines under one set of labels, rather than cards. */
  readonly lines?: boolean
  /** After the button that adds a row. */
  readonly actions?: ReactNode
  readonly onChange: (rows: Row[]) => void
  readonly children: (row: Row, change: (row: Row) => void, index: number) => ReactNode
}

/** Rows of inputs that can be added, removed, and moved by mouse or keyboard. */
export function RowList<Row>(props: RowListProps<Row>): ReactNode {
  const { label, rows, create, addLabel, lines, actions, onChange, children } = props
  const t = useMessages(messages)
  const list = useRef<HTMLDivElement>(null)
  const [drag, setDrag] = useState<{ readonly from: number; readonly to: number }>()
  const [showsAll, setShowsAll] = useState(false)
  const shown = showsAll ? rows : rows.slice(0, ROWS_AT_FIRST)

  function changeAndFocus(changed: Row[], index: number, selector: string): void {
    flushSync(() => {
      setShowsAll(showsAll || index >= ROWS_AT_FIRST)
      onChange(changed)
    })
    list.current?.children[index]?.querySelector<HTMLElement>(selector)?.focus()
  }
  function move(from: number, to: number): void {
    if (to !== from && to >= 0 && to < rows.length)
      changeAndFocus(rows.toSpliced(from, 1).toSpliced(to, 0, rows[from]!), to, 'button')
  }
  function rowAt(y: number): number {
    const index = [...list.current!.children].findIndex((row) => y < row.getBoundingClientRect().bottom)
    return index < 0 ? shown.length - 1 : index
  }

  return (
    <Stack role="group" aria-label={label} gap={6}>
      <Stack ref={list} gap={6} display={rows.length === 0 ? 'none' : undefined}>
        {shown.map((row, index) => (
          <div
            key={index}
            role="group"
            aria-label={t.row(index + 1)}
            className={classes.row}
            data-card={!lines || undefined}
            data-drop={drag?.to === index && drag.from !== index ? (drag.from < index ? 'after' : 'before') : undefined}
            style={{ opacity: drag?.from === index ? 0.5 : undefined }}
          >
            <button
              type="button"
              aria-label={t.move(index + 1)}
              title={t.move(index + 1)}
              className={classes.grip}
              onKeyDown={(event) => {
                const step = KEY_STEPS[event.key]
                if (!step) return
                event.preventDefault()
                move(index, index + step)
              }}
              onPointerDown={({ currentTarget, pointerId }) => {
                currentTarget.setPointerCapture(pointerId)
                setDrag({ from: index, to: index })
              }}
              onPointerMove={({ clientY }) => {
                if (drag && drag.to !== rowAt(clientY)) setDrag({ ...drag, to: rowAt(clientY) })
              }}
              onPointerUp={() => drag && move(drag.from, drag.to)}
              onLostPointerCapture={() => setDrag(undefined)}
            >
              {GRIP}
            </button>
            <div className={classes.body}>{children(row, (changed) => onChange(rows.with(index, changed)), index)}</div>
            <button
              type="button"
              aria-label={t.remove(index + 1)}
              title={t.remove(index + 1)}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            >
              {CROSS}
            </button>
          </div>
        ))}
      </Stack>
      <Group gap={4}>
        <Button
          variant="subtle"
          size="compact-sm"
          leftSection={<IconPlus size={14} />}
          onClick={() => changeAndFocus([...rows, create()], rows.length, 'input, [contenteditable]')}
        >
          {addLabel ?? t.add}
        </Button>
        {actions}
        {shown.length < rows.length && (
          <Button variant="subtle" size="compact-sm" ml="auto" onClick={() => setShowsAll(true)}>
            {t.more(rows.length - shown.length)}
          </Button>
        )}
      </Group>
    </Stack>
  )
}
