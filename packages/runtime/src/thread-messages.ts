import type {
  RunEvent,
  RunReport,
  RunRequest,
  StateStore,
  TaskLine,
  TaskOutcome,
  TaskPool,
  TaskRequest,
} from '@penstock/core'

/** What a thread may ask of its parent. */
export type Services = StateStore & TaskPool & Pick<TaskLine, 'tell'>

export type ToThread =
  | { readonly kind: 'run'; readonly request: RunRequest; readonly spreads: boolean }
  | { readonly kind: 'task'; readonly request: TaskRequest }
  | { readonly kind: 'stop' }
  | { readonly kind: 'end' }
  | { readonly kind: 'answer'; readonly call: number; readonly result?: unknown; readonly failure?: string }

export type FromThread =
  | { readonly kind: 'event'; readonly event: RunEvent }
  | { readonly kind: 'call'; readonly call: number; readonly method: keyof Services; readonly args: readonly unknown[] }
  | { readonly kind: 'ending' }
  | { readonly kind: 'result'; readonly result: RunReport | TaskOutcome }
