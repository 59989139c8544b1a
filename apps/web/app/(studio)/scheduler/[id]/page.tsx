export { SchedulePage as default } from '@/features/scheduler/schedule-page.tsx'
