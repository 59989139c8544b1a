import { Box, MultiSelect } from '@mantine/core'
import { MAX_UPSTREAM_JOBS } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Section } from '@/ui/section.tsx'
import { chainOf, dependenciesOf } from './dependencies.ts'
import { DependencyGraph } from './dependency-graph.tsx'
import { scheduleFormMessages } from './messages.ts'
import { useSchedules } from './schedule-queries.ts'

interface UpstreamSectionProps {
  readonly jobId: string
  readonly after: string[]
  readonly onChange: (after: string[]) => void
}

/** The jobs to run after, and the chain that this one would then be part of. */
export function UpstreamSection({ jobId, after, onChange }: UpstreamSectionProps): ReactNode {
  const t = useMessages(scheduleFormMessages)
  const common = useMessages(commonMessages)
  return (
    <Section title={t.after} description={t.afterHelp}>
      <Loaded query={useSchedules()}>
        {(jobs) => {
          const others = jobs.filter((job) => job.jobId !== jobId)
          const chain = chainOf([...dependenciesOf(others), ...after.map((from) => ({ from, to: jobId }))], [jobId])
          return (
            <>
              <MultiSelect
                aria-label={t.after}
                placeholder={t.chooseJobs}
                data={others.map((job) => ({ value: job.jobId, label: job.jobName }))}
                value={after}
                onChange={onChange}
                error={chain.cycle.size > 0 && t.cycle}
                maxValues={MAX_UPSTREAM_JOBS}
                limit={50}
                searchable
                hidePickedOptions
                nothingFoundMessage={common.noMatch}
              />
              {chain.dependencies.length > 0 && (
                <Box className={layout.card} display="flex" mah={280}>
                  <DependencyGraph jobs={jobs} chain={chain} current={jobId} />
                </Box>
              )}
            </>
          )
        }}
      </Loaded>
    </Section>
  )
}
