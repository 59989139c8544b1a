export { JobsLayout as default } from '@/features/tree/jobs-layout.tsx'
