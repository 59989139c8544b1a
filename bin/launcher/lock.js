const { mkdirSync, readdirSync, rmSync, writeFileSync } = require('node:fs')
const { setTimeout: sleep } = require('node:timers/promises')
const { DIST } = require('./paths.js')

/**
 * Runs `work` while no other process holds the name. It has to work before any library is installed.
 * Each contender writes a file named for its process and wins when it sees no other live one, so a killed holder
 * blocks nobody.
 * @param {string} name
 * @param {() => Promise<void>} work
 */
async function exclusively(name, work) {
  const folder = `${DIST}/.locks/${name}`
  const claim = `${folder}/${process.pid}`
  mkdirSync(folder, { recursive: true })
  for (let attempt = 0; ; attempt++) {
    writeFileSync(claim, '')
    const rival = readdirSync(folder)
      .map(Number)
      .find((pid) => pid !== process.pid && isRunning(pid))
    if (!rival) break
    rmSync(claim)
    if (attempt === 10) console.error(`Waiting for process ${rival}, which holds ${folder}/${rival}`)
    await sleep(50 + Math.random() * 100)
  }
  try {
    await work()
  } finally {
    rmSync(claim, { force: true })
  }
}

/** @param {number} pid */
function isRunning(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

module.exports = { exclusively }
