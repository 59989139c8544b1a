export { SchedulerPage as default } from '@/features/scheduler/scheduler-page.tsx'
