import type { RunEvent, RunReport, RunRequest, StateStore } from '@penstock/core'

export type ToThread =
  | { readonly kind: 'run'; readonly request: RunRequest }
  | { readonly kind: 'stop' }
  | { readonly kind: 'end' }
  | { readonly kind: 'stored'; readonly call: number; readonly result?: unknown; readonly failure?: string }

export type FromThread =
  | { readonly kind: 'event'; readonly event: RunEvent }
  | {
      readonly kind: 'store'
      readonly call: number
      readonly method: keyof StateStore
      readonly args: readonly unknown[]
    }
  | { readonly kind: 'ending' }
  | { readonly kind: 'report'; readonly report: RunReport }
