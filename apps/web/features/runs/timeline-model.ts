import type { TableStatus } from '@penstock/core'
import type { RunTask, RunTimeline } from '@penstock/studio/contract'

type Attempt = RunTimeline['attempts'][number]

/** In milliseconds since 1970. */
export interface Stretch {
  readonly from: number
  readonly to: number
}

export interface Lane extends Stretch {
  readonly key: string
  /** 0 for an attempt, 1 for its tables, 2 for their splits. */
  readonly depth: number
  readonly name: string
  readonly status: Attempt['status'] | TableStatus
  readonly worker: string | null
}

interface Namer {
  readonly attempt: (number: number) => string
  readonly split: (number: number, of: number) => string
}

export function lanesOf(attempts: readonly Attempt[], tasks: readonly RunTask[], now: number, name: Namer): Lane[] {
  const stretchOf = ({ startedAt, finishedAt }: Pick<RunTask, 'startedAt' | 'finishedAt'>): Stretch => {
    const from = Date.parse(startedAt!)
    return { from, to: Math.max(from, finishedAt ? Date.parse(finishedAt) : now) }
  }
  const begun = tasks.filter(({ startedAt }) => startedAt)
  const splits = Map.groupBy(begun, ({ runAttempt, table }) => `${runAttempt}/${table}`)
  const splitLane = ({ id, number, of, status, worker, ...times }: RunTask): Lane => ({
    key: id,
    depth: 2,
    name: name.split(number + 1, of),
    status: status === 'queued' ? 'waiting' : status,
    worker,
    ...stretchOf(times),
  })
  return attempts.flatMap(({ number, status, worker, tables, ...times }) => [
    { key: String(number), depth: 0, name: name.attempt(number), status, worker, ...stretchOf(times) },
    ...tables.flatMap((table) => {
      const key = `${number}/${table.index}`
      const own = { key, depth: 1, name: table.name, status: table.status, worker: null, ...stretchOf(table) }
      return [own, ...(splits.get(key) ?? []).map(splitLane)]
    }),
  ])
}

/** Rows a second between each sample and the next. */
export function ratesOf(attempts: readonly Attempt[]): (Stretch & { readonly rate: number })[] {
  return attempts.flatMap(({ startedAt, samples }) =>
    samples.slice(1).map(([elapsed, rows], place) => {
      const [start, [earlier, had]] = [Date.parse(startedAt), samples[place]!]
      return {
        from: start + earlier,
        to: start + elapsed,
        rate: Math.round((1_000 * (rows - had)) / (elapsed - earlier)),
      }
    }),
  )
}
