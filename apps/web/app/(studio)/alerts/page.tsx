export { AlertsPage as default } from '@/features/alerts/alerts-page.tsx'
