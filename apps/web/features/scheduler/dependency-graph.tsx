import { IconSitemap } from '@tabler/icons-react'
import dynamic from 'next/dynamic'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import { LoadingRows } from '@/ui/loaded.tsx'
import type { DrawingProps } from './dependency-drawing.tsx'
import { schedulerMessages } from './messages.ts'

const MOST_DEPENDENCIES = 300

const DependencyDrawing = dynamic(async () => (await import('./dependency-drawing.tsx')).DependencyDrawing, {
  ssr: false,
  loading: LoadingRows,
})

export function DependencyGraph(props: DrawingProps): ReactNode {
  const t = useMessages(schedulerMessages)
  const count = props.chain.dependencies.length
  if (count === 0) return <Empty icon={IconSitemap} title={t.noDependencies} description={t.noDependenciesHelp} />
  if (count > MOST_DEPENDENCIES)
    return <Empty icon={IconSitemap} title={t.tooManyToDraw(count)} description={t.tooManyHelp} />
  return <DependencyDrawing {...props} />
}
