const { existsSync } = require('node:fs')
const { join } = require('node:path')

const ROOT = join(__dirname, '..', '..')
const DIST = join(ROOT, 'dist')
const NODE_MAJOR = 24

/** The Node that the project runs on, which npm installs as an optional dependency. */
function projectNode() {
  if (parseInt(process.versions.node) === NODE_MAJOR) return process.execPath
  const installed = join(ROOT, 'node_modules', '.bin', 'node')
  if (existsSync(installed)) return installed
  throw new Error(`npm installed no Node ${NODE_MAJOR} for this platform. Install it, and run Penstock with it.`)
}

module.exports = { DIST, NODE_MAJOR, projectNode, ROOT }
