import { Avatar, Button, Group, Paper, Stack, Text, Title } from '@mantine/core'
import type { Overview } from '@penstock/studio/contract'
import { IconCheck } from '@tabler/icons-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Section } from '@/ui/section.tsx'
import { overviewMessages } from './messages.ts'
import { SampleDataButton } from './sample-data-button.tsx'

export function FirstSteps({ counts }: { counts: Overview['counts'] }): ReactNode {
  const t = useMessages(overviewMessages)
  const steps = [
    {
      title: t.connectStep,
      help: t.connectStepHelp,
      done: counts.connections > 0,
      href: '/connections/new',
      action: t.connectAction,
    },
    { title: t.designStep, help: t.designStepHelp, done: counts.jobs > 0, href: '/jobs', action: t.toJobs },
    { title: t.runStep, help: t.runStepHelp, done: false },
  ]
  return (
    <Stack gap={32} maw={680} w="100%" mx="auto" mt={24}>
      <Paper bg="var(--accent-wash)" radius={10} p={32}>
        <Title order={2} fz={24} lts={-0.3}>
          {t.welcome}
        </Title>
        <Text size="md" mt={6} mb="lg" maw={480}>
          {t.welcomeHelp}
        </Text>
        <SampleDataButton size="sm" />
      </Paper>
      <Section title={t.ownData}>
        <div role="list" className={layout.card}>
          {steps.map(({ title, help, done, href, action }, index) => (
            <Group
              key={title}
              role="listitem"
              p="md"
              wrap="nowrap"
              style={{ borderTop: index > 0 ? '1px solid var(--line)' : undefined }}
            >
              <Avatar size={28} color={done ? 'green' : 'gray'}>
                {done ? (
                  <IconCheck size={16} role="img" title={t.stepDone} />
                ) : (
                  <Text span fw={600}>
                    {index + 1}
                  </Text>
                )}
              </Avatar>
              <div className={layout.column}>
                <Text fw={500}>{title}</Text>
                <Text c="dimmed">{help}</Text>
              </div>
              {href && (
                <Button variant="default" component={Link} href={href}>
                  {action}
                </Button>
              )}
            </Group>
          ))}
        </div>
      </Section>
    </Stack>
  )
}
