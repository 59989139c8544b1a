export { EditorPage as default } from '@/features/editor/editor-page.tsx'
