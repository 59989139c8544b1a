'use client'

export { CrashPage as default } from '@/features/shell/fallback-pages.tsx'
