import type { RunHost, RunReport, RunRequest, TaskNews, TaskOrder, TaskPool } from '@penstock/core'
import { runJob, runPoolTask } from '@penstock/runtime'

/** Runs a job whose tasks each open connections of their own and share only JSON with it, as other workers' do. */
export function runSpread(request: RunRequest, host: RunHost, orders: TaskOrder[] = []): Promise<RunReport> {
  const tasks: { stop: AbortController; news: TaskNews[]; wake?: () => void; answer?: (count: number) => void }[] = []
  const pool: TaskPool = {
    slots: async () => 3,
    async submit(order) {
      const task: (typeof tasks)[number] = { stop: new AbortController(), news: [] }
      const { signal } = task.stop
      const post = (news: TaskNews): void => {
        task.news.push(JSON.parse(JSON.stringify(news)) as TaskNews)
        task.wake?.()
      }
      const tell = (note: { read: number; text: string }): Promise<number> =>
        new Promise((resolve, reject) => {
          signal.throwIfAborted()
          signal.addEventListener('abort', () => reject(signal.reason as Error))
          task.answer = resolve
          post({ note })
        })
      orders.push(order)
      void runPoolTask({ ...request, work: order.work }, { shared: host.store, signal, tell }).then(post)
      return String(tasks.push(task) - 1)
    },
    async next(id, answer) {
      const task = tasks[Number(id)]!
      if (answer !== undefined) task.answer?.(answer)
      while (task.news.length === 0) await new Promise<void>((resolve) => (task.wake = resolve))
      return task.news.shift()!
    },
    stop: async (id) => tasks[Number(id)]!.stop.abort(),
  }
  return runJob(request, { ...host, pool })
}
