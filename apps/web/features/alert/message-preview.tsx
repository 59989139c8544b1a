import { Stack, Text } from '@mantine/core'
import { toProblem, type Manifest, type Problem, type SampleMailing, type ShownMessage } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'
import { ProblemNotice } from '@/ui/notice.tsx'
import classes from './alert.module.css'
import { alertMessages } from './messages.ts'
import { SendTest } from './send-test.tsx'

function shown({ sink }: Manifest, sample: SampleMailing | undefined): { parts: ShownMessage[]; problem?: Problem } {
  try {
    return { parts: (sample && sink?.messages?.show?.(sample)) ?? [] }
  } catch (error) {
    return { parts: [], problem: toProblem(error) }
  }
}

interface MessagePreviewProps {
  readonly manifest: Manifest
  readonly connection: string
  readonly sample: SampleMailing | undefined
  readonly madeUp: boolean
  /** Shown while there is no sample. */
  readonly children: ReactNode
}

export function MessagePreview({ manifest, connection, sample, madeUp, children }: MessagePreviewProps): ReactNode {
  const t = useMessages(alertMessages)
  const { parts, problem } = shown(manifest, sample)
  return (
    <Stack gap={6}>
      <Text fw={500}>{t.preview}</Text>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so the keyboard must reach it. */}
      <section className={classes.chat} aria-label={t.preview} tabIndex={0}>
        {!sample && children}
        {problem && <ProblemNotice problem={problem} />}
        {parts.map(({ text, mentions }, i) => (
          <div key={i} className={classes.post}>
            <ConnectorIcon connector={manifest.id} size={26} />
            <article className={classes.bubble}>
              {text}
              {mentions.length > 0 && (
                <span className={classes.mentions}>
                  {mentions.map((name) => (name.startsWith('@') ? name : `@${name}`)).join(' ')}
                </span>
              )}
            </article>
          </div>
        ))}
      </section>
      {sample && parts.length > 0 && (
        <>
          <Text size="xs" c="dimmed" mb={6}>
            {madeUp ? t.madeUp : t.fromRows} {parts.length > 1 && t.inParts(parts.length)}
          </Text>
          <SendTest connection={connection} sample={sample} />
        </>
      )}
    </Stack>
  )
}
