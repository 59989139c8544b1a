import dynamic from 'next/dynamic'
import { LoadingRows } from '@/ui/loaded.tsx'

/** React Flow is loaded only where a graph shows. */
export const Canvas = dynamic(async () => (await import('./canvas-editor.tsx')).CanvasEditor, {
  ssr: false,
  loading: LoadingRows,
})
