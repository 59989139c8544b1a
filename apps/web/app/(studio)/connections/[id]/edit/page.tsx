export { EditConnectionPage as default } from '@/features/connections/form-pages.tsx'
