export { BrowsePage as default } from '@/features/connections/browse-page.tsx'
