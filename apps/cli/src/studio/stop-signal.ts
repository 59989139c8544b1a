const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Aborts on Ctrl-C, SIGTERM or a closed terminal. Repeats are ignored, because npm and the launcher each pass a Ctrl-C on. */
export function listenForStop(): AbortController & Disposable {
  const controller = new AbortController()
  const stop = (): void => controller.abort()
  for (const signal of SIGNALS) process.on(signal, stop)
  // With the terminal or the supervisor gone, a failed write must not cut the stop short.
  for (const output of [process.stdout, process.stderr]) output.on('error', () => {})
  return Object.assign(controller, {
    [Symbol.dispose]() {
      for (const signal of SIGNALS) process.off(signal, stop)
    },
  })
}
