import { Button, type ButtonProps } from '@mantine/core'
import { IconSparkles } from '@tabler/icons-react'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import { useRouter } from 'next/navigation'
import type { ReactNode } from 'react'
import { api, browserTimeZone } from '@/data/api.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { overviewMessages } from './messages.ts'

export function SampleDataButton(props: ButtonProps): ReactNode {
  const t = useMessages(overviewMessages)
  const { locale } = useLocale()
  const router = useRouter()
  const queries = useQueryClient()
  const create = useMutation({
    mutationFn: () => api.createSampleData({ body: { locale, timeZone: browserTimeZone() } }),
    onSuccess: ({ jobId }) => {
      for (const key of ['connections', 'tree']) void queries.resetQueries({ queryKey: [key] })
      router.push(`/jobs/${jobId}?step=tables`)
    },
  })
  return (
    <Button
      leftSection={<IconSparkles size={16} />}
      loading={create.isPending || create.isSuccess}
      onClick={() => create.mutate()}
      {...props}
    >
      {t.trySample}
    </Button>
  )
}
