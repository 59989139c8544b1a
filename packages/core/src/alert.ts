// What the studio tells people about its runs, and the places that it can tell.
import type { Locale } from './localized.ts'

export const ALERT_EVENTS = ['failure', 'timeout', 'recovery', 'schema-change', 'late'] as const
export type AlertEvent = (typeof ALERT_EVENTS)[number]

export const MAIL_SECURITIES = ['starttls', 'tls', 'none'] as const

export interface MailTarget {
  readonly kind: 'email'
  readonly host: string
  readonly port: number
  readonly security: (typeof MAIL_SECURITIES)[number]
  readonly user?: string
  readonly password?: string
  readonly from: string
  readonly to: readonly string[]
}

/** With its secrets in the clear. */
export type AlertTarget =
  | { readonly kind: 'wecom'; readonly url: string }
  | { readonly kind: 'webhook'; readonly url: string; readonly authorization?: string }
  | MailTarget

/** It is also the body of a webhook's request. */
export interface Alert {
  /** The same in every attempt to deliver it. */
  readonly id: string
  readonly event: AlertEvent | 'test'
  readonly time: string
  readonly locale: Locale
  readonly title: string
  readonly detail: string
  readonly link: string
  readonly jobId: string | null
  readonly runId: string | null
}
