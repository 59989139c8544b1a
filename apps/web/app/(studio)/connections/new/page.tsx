export { NewConnectionPage as default } from '@/features/connections/form-pages.tsx'
