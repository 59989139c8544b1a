import dynamic from 'next/dynamic'
import { LoadingRows } from '@/ui/loaded.tsx'

/** A job's graph to look at, with the marks of a comparison or the figures of a run. It fills a flex parent. */
export const GraphView = dynamic(async () => (await import('./shown-graph.tsx')).ShownGraph, {
  ssr: false,
  loading: LoadingRows,
})
