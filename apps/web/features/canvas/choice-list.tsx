import { Text } from '@mantine/core'
import type { JobNode } from '@penstock/core'
import { IconChevronRight } from '@tabler/icons-react'
import type { ComponentProps, KeyboardEvent, ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { moveFocusByArrows } from '@/ui/arrow-keys.ts'
import layout from '@/ui/layout.module.css'
import type { Choice } from './choices.ts'
import { EmblemIcon } from './node-icon.tsx'
import classes from './palette.module.css'

/** Told the node that is being dragged towards the canvas, and then that none is. */
export type OnCarry = (node: JobNode | undefined) => void

export function carrying(node: () => JobNode, onCarry: OnCarry): ComponentProps<'button'> {
  return {
    draggable: true,
    onDragStart: ({ dataTransfer }) => {
      dataTransfer.effectAllowed = 'copy'
      dataTransfer.setData('application/x-penstock-node', '') // Some browsers start no drag that holds nothing.
      onCarry(node())
    },
    onDragEnd: () => onCarry(undefined),
  }
}

/** For what holds a search box and a list: from the box, Enter takes the first line and the down arrow goes to it. */
export function leadIntoList(event: KeyboardEvent): void {
  const { key, target, currentTarget, nativeEvent } = event
  const searching = target instanceof Element && target.role === 'searchbox' && !nativeEvent.isComposing
  if (!searching || (key !== 'Enter' && key !== 'ArrowDown')) return
  event.preventDefault()
  const first = currentTarget.querySelector<HTMLElement>('[role=listitem] button')
  if (key === 'Enter') first?.click()
  else first?.focus()
}

interface ChoiceListProps {
  readonly label: string
  readonly choices: readonly Choice[]
  readonly onChoose: (choice: Choice) => void
  readonly onCarry?: OnCarry
}

export function ChoiceList({ label, choices, onChoose, onCarry }: ChoiceListProps): ReactNode {
  const common = useMessages(commonMessages)
  if (choices.length === 0) {
    return (
      <Text c="dimmed" ta="center" p="md" flex={1}>
        {common.noMatch}
      </Text>
    )
  }
  return (
    <div role="list" aria-label={label} className={layout.scroll} onKeyDown={moveFocusByArrows}>
      {choices.map((choice, index) => {
        const { key, group, title, hint, emblem, node } = choice
        return (
          <div key={key} role="listitem">
            {group !== choices[index - 1]?.group && group !== label && <div className={classes.group}>{group}</div>}
            <button
              type="button"
              className={classes.choice}
              aria-label={title}
              aria-description={`${group}: ${hint}`}
              title={hint}
              onClick={() => onChoose(choice)}
              {...(onCarry && carrying(() => node, onCarry))}
            >
              <span className={classes.emblem} data-kind={node.kind}>
                <EmblemIcon {...emblem} size={17} />
              </span>
              <span className={classes.words}>
                <span className={layout.truncate}>{title}</span>
                <span className={layout.detail}>{hint}</span>
              </span>
              {node.kind === 'source' && <IconChevronRight size={14} color="var(--mantine-color-dimmed)" aria-hidden />}
            </button>
          </div>
        )
      })}
    </div>
  )
}
