import { Button, Loader, Text } from '@mantine/core'
import { problemText, toProblem } from '@penstock/core'
import type { TextFault } from '@penstock/core/job-file'
import { IconAlertCircle, IconAlertTriangle, IconCircleCheck } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Shapes } from '@/features/node-panel/use-shapes.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { moveFocusByArrows } from '@/ui/arrow-keys.ts'
import { Clipped } from '@/ui/clipped.tsx'
import layout from '@/ui/layout.module.css'
import { yamlMessages } from './messages.ts'
import classes from './yaml.module.css'

interface FaultListProps {
  readonly faults: readonly TextFault[]
  readonly shapes: Shapes
  readonly hint: string
  readonly onShow: (fault: TextFault) => void
  /** Set while the text is not part of the job. */
  readonly onDiscard?: () => void
}

/** How the text stands, and each of its faults by line. */
export function FaultList({ faults, shapes, hint, onShow, onDiscard }: FaultListProps): ReactNode {
  const t = useMessages(yamlMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()

  function verdict(): [icon: ReactNode, words: string] {
    const alert = <IconAlertCircle size={15} color="var(--bad)" aria-hidden />
    if (faults.length > 0) return [alert, onDiscard ? t.unapplied : t.problemCount(faults.length)]
    if (shapes.error) {
      const warning = <IconAlertTriangle size={15} color="var(--warn)" aria-hidden />
      return [warning, `${t.unchecked} · ${problemText(toProblem(shapes.error), locale)}`]
    }
    if (shapes.isPending || shapes.isFetching) return [<Loader key="loader" size={13} mx={1} />, t.checking]
    return [<IconCircleCheck key="check" size={15} color="var(--good)" aria-hidden />, t.noProblems]
  }

  const [icon, words] = verdict()
  const action = onDiscard
    ? ([t.revert, onDiscard] as const)
    : shapes.error && ([common.retry, shapes.refetch] as const)
  return (
    <>
      <div className={layout.footer}>
        {icon}
        <Text role="status" aria-label={t.problems} size="xs" fw={500} display="flex" miw={0}>
          <Clipped>{words}</Clipped>
        </Text>
        {action && (
          <Button variant="subtle" size="compact-xs" flex="none" onClick={() => void action[1]()}>
            {action[0]}
          </Button>
        )}
        <Text size="xs" c="dimmed" ml="auto" flex="none">
          {hint}
        </Text>
      </div>
      {faults.length > 0 && (
        <div role="list" aria-label={t.problems} className={classes.faults} onKeyDown={moveFocusByArrows}>
          {faults.map((fault, place) => (
            <div key={place} role="listitem">
              <button type="button" className={classes.fault} onClick={() => onShow(fault)}>
                <span className={classes.line}>{t.line(fault.line)}</span>
                {problemText(fault.problem, locale)}
              </button>
            </div>
          ))}
        </div>
      )}
    </>
  )
}
