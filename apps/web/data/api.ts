import { createClient } from '@penstock/studio/client'

export const api = createClient()

export function browserTimeZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone
}
