const { DIST, ROOT } = require('./paths.js')
const { STOP_SIGNALS } = require('./supervise.js')

const ECHO_MS = 300

/** Runs the bundled command line in this process. */
function boot() {
  process.env.PENSTOCK_ROOT = ROOT
  // The variable takes the cache on to threads and child processes.
  process.env.NODE_COMPILE_CACHE ??= `${DIST}/.compile-cache`
  require('node:module').enableCompileCache()
  dropSignalEchoes()
  process.argv[1] = `${DIST}/main.js`
  // A failure of the command is not the launcher's to report.
  void import(require('node:url').pathToFileURL(process.argv[1]).href)
}

/**
 * A terminal sends Ctrl-C to every process of the job, and npm and the launcher each pass theirs on. The command
 * must see it once, or it would take the echo for a second Ctrl-C and quit without cleaning up.
 */
function dropSignalEchoes() {
  /** @type {NodeJS.EventEmitter} */
  const emitter = process
  const emit = emitter.emit.bind(process)
  const recent = new Set()
  emitter.emit = (event, ...args) => {
    if (recent.has(event)) return true
    if (STOP_SIGNALS.some((signal) => signal === event)) {
      // With no listener left, as after `once`, the echo would end the process.
      const hold = () => {}
      recent.add(event)
      emitter.on(event, hold)
      setTimeout(() => {
        recent.delete(event)
        emitter.off(event, hold)
      }, ECHO_MS).unref()
    }
    return emit(event, ...args)
  }
}

module.exports = { boot }
