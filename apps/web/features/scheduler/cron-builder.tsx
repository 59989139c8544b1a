import { Chip, Group, Input, TextInput } from '@mantine/core'
import type { Problem } from '@penstock/core'
import {
  cronOf,
  DEFAULT_PATTERN,
  ordinalName,
  PATTERN_KINDS,
  patternOf,
  WEEKDAY_NAMES,
  type Pattern,
} from '@penstock/core/schedule'
import { useRef, useState, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { generalMessages } from '@/features/general/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { ChoiceSelect } from '@/ui/choice-select.tsx'
import { useTyped } from '@/ui/use-typed.ts'
import { scheduleFormMessages } from './messages.ts'
import { readCron } from './schedule-draft.ts'

const KINDS = [...PATTERN_KINDS, 'custom', 'upstream'] as const
const FROM_MONDAY = [1, 2, 3, 4, 5, 6, 0]
const NTHS = [1, 2, 3, 4, 5, 'last'] as const
const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index)
const DAYS = [...upTo(31).map((index) => String(index + 1)), 'L', 'LW']
/** Cron starts counting again each minute, hour or day, so only these steps are even. */
const stepsOf = (size: number): number[] => upTo(size).filter((step) => size % step === 0)

interface PartsProps {
  readonly pattern: Pattern
  readonly change: (changes: Partial<Pattern>) => void
}

function TimeOfDay({ pattern: { hour, minute }, change }: PartsProps): ReactNode {
  const t = useMessages(scheduleFormMessages)
  const time = useTyped([hour, minute].map((part) => String(part).padStart(2, '0')).join(':'), (text) => {
    if (text) change({ hour: Number(text.slice(0, 2)), minute: Number(text.slice(3, 5)) })
  })
  return (
    <TextInput
      {...time}
      type="time"
      w={120}
      label={t.atTime}
      onChange={(event) => time.onChange(event.currentTarget.value)}
    />
  )
}

function PatternParts({ pattern, change }: PartsProps): ReactNode {
  const t = useMessages(scheduleFormMessages)
  const units = useMessages(generalMessages)
  const { locale } = useLocale()
  const { kind, every, minute, weekdays, day, nth } = pattern
  const dayName = (weekday: number): string => WEEKDAY_NAMES[weekday]![locale]
  if (kind === 'seconds' || kind === 'minutes' || kind === 'hours') {
    const unitOf = (step: number): string => (step === 1 ? units[kind].replace(/s$/, '') : units[kind])
    return (
      <>
        <ChoiceSelect
          w={140}
          label={t.every}
          choices={stepsOf(kind === 'hours' ? 24 : 60)}
          nameOf={(step) => `${step} ${unitOf(step)}`}
          value={every}
          onChange={(step) => change({ every: step })}
        />
        {kind === 'hours' && (
          <ChoiceSelect
            w={100}
            label={t.atMinute}
            choices={upTo(60)}
            nameOf={String}
            value={minute}
            onChange={(next) => change({ minute: next })}
          />
        )}
      </>
    )
  }
  return (
    <>
      {kind === 'monthly' && (
        <ChoiceSelect
          w={170}
          label={t.day}
          description={Number(day) > 28 && t.shortMonths}
          choices={DAYS}
          nameOf={(name) => (name === 'L' ? t.lastDay : name === 'LW' ? t.lastWorkday : name)}
          value={day}
          onChange={(next) => change({ day: next })}
        />
      )}
      {kind === 'monthly-weekday' && (
        <>
          <ChoiceSelect
            w={110}
            label={t.week}
            choices={NTHS}
            nameOf={(place) => ordinalName(place)[locale]}
            value={nth}
            onChange={(next) => change({ nth: next })}
          />
          <ChoiceSelect
            w={140}
            label={t.weekday}
            choices={FROM_MONDAY}
            nameOf={dayName}
            value={weekdays[0]!}
            onChange={(next) => change({ weekdays: [next] })}
          />
        </>
      )}
      <TimeOfDay pattern={pattern} change={change} />
      {kind === 'weekly' && (
        <Input.Wrapper label={t.weekdays} labelElement="div" w="100%">
          <Chip.Group
            multiple
            value={weekdays.map(String)}
            onChange={(chosen) =>
              chosen.length > 0 && change({ weekdays: chosen.map(Number).toSorted((a, b) => a - b) })
            }
          >
            <Group gap={6} role="group" aria-label={t.weekdays}>
              {FROM_MONDAY.map((weekday) => (
                <Chip key={weekday} size="xs" variant="light" radius="sm" value={String(weekday)}>
                  {dayName(weekday)}
                </Chip>
              ))}
            </Group>
          </Chip.Group>
        </Input.Wrapper>
      )}
    </>
  )
}

interface CronBuilderProps {
  /** Null for a job that only follows others. */
  readonly value: string | null
  readonly problem?: Problem
  readonly onChange: (cron: string | null) => void
}

/** The text is the only truth: the form is read from it, and writes it. */
export function CronBuilder({ value, problem, onChange }: CronBuilderProps): ReactNode {
  const t = useMessages(scheduleFormMessages)
  const { locale } = useLocale()
  const text = useRef<HTMLInputElement>(null)
  const [keptAsText, setKeptAsText] = useState<string>()
  const { cron } = readCron(value)
  const pattern = cron && value !== keptAsText ? patternOf(cron) : undefined

  function chooseKind(kind: (typeof KINDS)[number]): void {
    const written = value ?? cronOf(DEFAULT_PATTERN)
    flushSync(() => {
      setKeptAsText(kind === 'custom' ? written : undefined)
      if (kind === 'upstream' || kind === 'custom') return onChange(kind === 'custom' ? written : null)
      if (kind === pattern?.kind) return undefined
      return onChange(cronOf({ ...(pattern ?? DEFAULT_PATTERN), kind, every: kind === 'hours' ? 1 : 10 }))
    })
    if (kind === 'custom') text.current?.focus()
  }

  return (
    <>
      <Group gap="sm" align="flex-start">
        <ChoiceSelect
          w={210}
          label={t.repeat}
          choices={KINDS}
          nameOf={(kind) => t[kind]}
          value={value === null ? 'upstream' : (pattern?.kind ?? 'custom')}
          onChange={chooseKind}
        />
        {pattern && (
          <PatternParts pattern={pattern} change={(changes) => onChange(cronOf({ ...pattern, ...changes }))} />
        )}
      </Group>
      {value !== null && (
        <TextInput
          ref={text}
          label={t.cron}
          description={!problem && t.cronHelp}
          error={problem && `${problem.message[locale]} ${problem.remedy?.[locale] ?? ''}`}
          styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
          maxLength={500}
          spellCheck={false}
          autoComplete="off"
          value={value}
          onChange={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </>
  )
}
