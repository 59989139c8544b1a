const { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } = require('node:fs')
const { DIST, ROOT } = require('./paths.js')

/** @typedef {'install' | 'generate' | 'cli' | 'web'} Target */

/** Each target needs those before it. @type {readonly Target[]} */
const TARGETS = ['install', 'generate', 'cli', 'web']

const NOT_SOURCE = /^(\..*|node_modules|generated|next-env\.d\.ts|.*\.(test\.ts|tsbuildinfo))$/
const SETTINGS = ['package-lock.json', 'tsconfig.base.json', 'prisma', 'tools/build']

/** What each build reads, and a file that it makes. */
const BUILDS = {
  generate: { inputs: () => ['package-lock.json', 'prisma'], output: 'packages/studio/src/generated' },
  cli: { inputs: () => [...SETTINGS, 'packages', 'apps/cli', 'apps/worker'], output: 'dist/main.js' },
  web: {
    inputs: () => [...SETTINGS, 'packages/core', 'packages/studio', 'apps/web', ...manifestFiles()],
    output: 'dist/web/apps/web/server.js',
  },
}

/** The linter lets the web app reach no other file of the connectors and formats, so a change to one needs no web build. */
function manifestFiles() {
  return ['packages/connectors/src', 'packages/formats/src'].flatMap((folder) =>
    readdirSync(`${ROOT}/${folder}`, { recursive: true, encoding: 'utf8' })
      .filter((path) =>
        /(browser.[\w-]+|manifests?|options|confine|partition-names|schema-file|series.types)\.ts$/.test(path),
      )
      .map((path) => `${folder}/${path}`),
  )
}

/** The size and time of a file, or of every source file in a folder. @param {string} path @returns {string} */
function describe(path) {
  const stats = statSync(`${ROOT}/${path}`, { throwIfNoEntry: false })
  if (!stats?.isDirectory()) return `${path} ${stats?.size} ${stats?.mtimeMs}\n`
  return readdirSync(`${ROOT}/${path}`)
    .filter((name) => !NOT_SOURCE.test(name))
    .map((name) => describe(`${path}/${name}`))
    .join('')
}

/** @param {keyof typeof BUILDS} target */
const fingerprint = (target) => BUILDS[target].inputs().map(describe).join('')

/** @param {Target} target */
const stampFile = (target) => `${DIST}/.stamps/${target}`

/** npm writes this last, so it also records an install made by hand. */
const INSTALL_RECORD = `${ROOT}/node_modules/.package-lock.json`

/** @param {Target} target */
function isStale(target) {
  if (target === 'install') {
    const installed = statSync(INSTALL_RECORD, { throwIfNoEntry: false })
    return !installed || installed.mtimeMs < statSync(`${ROOT}/package-lock.json`).mtimeMs
  }
  if (!existsSync(`${ROOT}/${BUILDS[target].output}`) || !existsSync(stampFile(target))) return true
  return readFileSync(stampFile(target), 'utf8') !== fingerprint(target)
}

/** @param {Target} goal */
const targetsFor = (goal) => TARGETS.slice(0, TARGETS.indexOf(goal) + 1)

/** @param {Target} goal */
const staleTargets = (goal) => targetsFor(goal).filter(isStale)

/**
 * Stamps a build with its inputs as they were before it, so that a file edited meanwhile leaves it stale.
 * @param {keyof typeof BUILDS} target
 * @param {() => Promise<void>} build
 */
async function recordBuild(target, build) {
  const before = fingerprint(target)
  rmSync(stampFile(target), { force: true })
  await build()
  mkdirSync(`${DIST}/.stamps`, { recursive: true })
  writeFileSync(stampFile(target), before)
}

module.exports = { INSTALL_RECORD, isStale, recordBuild, staleTargets, TARGETS, targetsFor }
