export { Shell as default } from '@/features/shell/shell.tsx'
