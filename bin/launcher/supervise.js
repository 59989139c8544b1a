/** @type {readonly NodeJS.Signals[]} */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

/** It drains a worker, and so does not say how the child ended. */
const DRAIN_SIGNAL = 'SIGUSR2'

/** The child's end of a pipe that closes when the launcher dies, however it dies. */
const LIFELINE = 3

/**
 * Runs a child that gets the launcher's stop signals. Gives its exit code, or the signal that ended it.
 * @param {string} file
 * @param {string[]} args
 * @param {{ stdio: (number | 'ignore')[], detached?: boolean }} options
 * @returns {Promise<number | NodeJS.Signals>}
 */
function supervise(file, args, { stdio, detached }) {
  const child = require('node:child_process').spawn(file, args, { detached, stdio: [...stdio, 'pipe'] })
  /** @type {NodeJS.Signals | undefined} */
  let forwarded
  const forward = (/** @type {NodeJS.Signals} */ signal) => child.kill((forwarded = signal))
  for (const signal of STOP_SIGNALS) process.on(signal, forward)
  const drain = () => child.kill(DRAIN_SIGNAL)
  process.on(DRAIN_SIGNAL, drain)
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', (code, signal) => {
      for (const name of STOP_SIGNALS) process.off(name, forward)
      process.off(DRAIN_SIGNAL, drain)
      resolve(code ?? forwarded ?? signal ?? 1)
    })
  })
}

/** Ends this process the way its child ended. @param {number | NodeJS.Signals} outcome */
function endLike(outcome) {
  if (typeof outcome === 'string') process.kill(process.pid, outcome)
  process.exit(typeof outcome === 'string' ? 1 : outcome)
}

/** For a supervised child. @param {() => void} react */
function onLauncherGone(react) {
  const { Socket } = require('node:net')
  new Socket({ fd: LIFELINE, writable: false }).on('error', react).on('end', react).resume().unref()
}

module.exports = { endLike, onLauncherGone, STOP_SIGNALS, supervise }
