// How a run hands its tasks to other processes. Everything that crosses is plain JSON, and holds no secret.
import type { Receipt } from '../connector/sink.ts'
import type { Problem } from '../errors.ts'
import type { SharedState } from '../state-store.ts'
import type { RunRequest } from './run.ts'

export interface TaskOrder {
  /** The `index` of the table's report. */
  readonly table: number
  /** The split's place among the table's, from 0. */
  readonly number: number
  readonly of: number
  /** JSON text that only the engine reads. */
  readonly work: string
}

/** What a task has to tell its run. */
export interface TaskNote {
  /** Rows so far. */
  readonly read: number
  /** JSON text that only the engine reads. */
  readonly text: string
}

export type TaskOutcome = { readonly receipt: Receipt } | { readonly error: Problem }

export type TaskNews = { readonly note: TaskNote } | TaskOutcome

/** The run's side. A task that loses its worker ends with a `transient` error. */
export interface TaskPool {
  /** How many tasks the workers can hold at once. */
  slots(): Promise<number>
  /** Gives the task's id. */
  submit(order: TaskOrder): Promise<string>
  /** Answers the task's last note, if any, and waits for its next one or its end. */
  next(id: string, answer?: number): Promise<TaskNews>
  /** The task's end still comes through `next`. */
  stop(id: string): Promise<void>
}

export interface TaskRequest extends Pick<RunRequest, 'document' | 'connections' | 'fileAccess'> {
  readonly work: string
}

/** The task's side. */
export interface TaskLine {
  readonly shared: SharedState
  readonly signal: AbortSignal
  /** Waits for the run's answer, and fails once the task is stopped. Calls must not overlap. */
  readonly tell: (note: TaskNote) => Promise<number>
}
