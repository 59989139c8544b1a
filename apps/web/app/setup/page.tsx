export { SetupPage as default } from '@/features/auth/setup-page.tsx'
