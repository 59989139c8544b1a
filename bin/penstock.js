#!/usr/bin/env node
// Runs on Node 20 with nothing installed. CommonJS, because the ES module loader would add to every start.
const { boot } = require('./launcher/boot.js')
const { NODE_MAJOR, projectNode } = require('./launcher/paths.js')
const { endLike, supervise } = require('./launcher/supervise.js')
const { staleTargets } = require('./launcher/targets.js')

async function launch() {
  const args = process.argv.slice(2)
  const servesStudio = args[0] === 'start' && !args.includes('--help') && !args.includes('-h')
  const goal = servesStudio ? 'web' : 'cli'
  if (staleTargets(goal).length > 0) {
    // In a process group of its own, so that npm and the compilers can be ended as one.
    const outcome = await supervise(process.execPath, [`${__dirname}/launcher/prepare-child.js`, goal], {
      stdio: ['ignore', 2, 2],
      detached: true,
    })
    if (outcome !== 0) return endLike(outcome)
  }
  if (parseInt(process.versions.node) === NODE_MAJOR) return boot()
  endLike(await supervise(projectNode(), [`${__dirname}/launcher/boot-child.js`, ...args], { stdio: [0, 1, 2] }))
}

launch().catch((error) => {
  console.error(`Penstock could not start: ${error.message}`)
  process.exit(1)
})
