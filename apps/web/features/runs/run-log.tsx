import { Button, Highlight, Text } from '@mantine/core'
import type { LogLine, Run } from '@penstock/studio/contract'
import { IconArrowDown } from '@tabler/icons-react'
import { useVirtualizer } from '@tanstack/react-virtual'
import { useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { formatClock } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { matching } from '@/ui/search-input.tsx'
import { runMessages } from './messages.ts'
import classes from './run-log.module.css'
import { useRunLog } from './run-queries.ts'

const LINE_HEIGHT = 22

function Lines({ lines, search }: { lines: readonly LogLine[]; search: string }): ReactNode {
  const t = useMessages(runMessages)
  const { locale } = useLocale()
  const scroller = useRef<HTMLDivElement>(null)
  const lastTop = useRef(0)
  const [following, setFollowing] = useState(true)
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    paddingStart: 6,
    paddingEnd: 6,
    overscan: 12,
    useFlushSync: false,
  })
  const height = virtualizer.getTotalSize()
  useLayoutEffect(() => {
    if (following) scroller.current?.scrollTo({ top: height })
  }, [following, height])

  // New lines also move the end away, so only scrolling up stops the log from following.
  function noteScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    if (scrollHeight - scrollTop - clientHeight < LINE_HEIGHT) setFollowing(true)
    else if (scrollTop < lastTop.current) setFollowing(false)
    lastTop.current = scrollTop
  }

  return (
    <div className={layout.column} style={{ position: 'relative' }}>
      <div
        ref={scroller}
        role="log"
        aria-label={t.log}
        aria-live="off"
        tabIndex={0}
        className={`${layout.scroll} ${classes.log}`}
        onScroll={(event) => noteScroll(event.currentTarget)}
      >
        <div style={{ position: 'relative', height }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => {
            const line = lines[index]
            if (!line) return null
            return (
              <div
                key={line.seq}
                ref={virtualizer.measureElement}
                data-index={index}
                data-level={line.level}
                className={classes.line}
                style={{ top: start }}
              >
                <time dateTime={line.time}>{formatClock(line.time)}</time>
                <span className={classes.level}>{t[line.level]}</span>
                <Highlight span inherit highlight={search}>
                  {line.message[locale]}
                </Highlight>
              </div>
            )
          })}
        </div>
      </div>
      {!following && (
        <Button
          variant="default"
          pos="absolute"
          right={20}
          bottom={12}
          leftSection={<IconArrowDown size={14} />}
          onClick={() => setFollowing(true)}
        >
          {t.toEnd}
        </Button>
      )}
    </div>
  )
}

export function RunLog({ run, errorsOnly, search }: { run: Run; errorsOnly: boolean; search: string }): ReactNode {
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const t = useMessages(runMessages)
  const { data: all, error, refetch } = useRunLog(run)
  const data = useMemo(() => {
    const ofLevel = errorsOnly ? all?.filter(({ level }) => level === 'error') : all
    return ofLevel && matching(ofLevel, search, ({ message }) => message[locale])
  }, [all, errorsOnly, search, locale])
  const whenUnlogged = run.logExpired ? t.logExpired : run.status === 'queued' ? t.waitingForWorker : t.noLines
  const whyEmpty = !all?.length ? whenUnlogged : search.trim() ? common.noMatch : t.noErrors
  return (
    <Loaded query={{ data, error, refetch }}>
      {(lines) =>
        lines.length > 0 ? (
          <Lines key={`${errorsOnly} ${search}`} lines={lines} search={search.trim()} />
        ) : (
          <Text c="dimmed" p="md">
            {whyEmpty}
          </Text>
        )
      }
    </Loaded>
  )
}
