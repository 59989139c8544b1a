export { JobsPage as default } from '@/features/tree/jobs-page.tsx'
