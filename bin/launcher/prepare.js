// Usage: node prepare.js install|generate|cli|web. Brings that target and those before it up to date.
const { spawn } = require('node:child_process')
const { once } = require('node:events')
const { existsSync, utimesSync } = require('node:fs')
const { exclusively } = require('./lock.js')
const { projectNode, ROOT } = require('./paths.js')
const { INSTALL_RECORD, isStale, recordBuild, TARGETS, targetsFor } = require('./targets.js')

const STEPS = {
  install: { title: 'Installing dependencies', make: install },
  generate: {
    title: 'Generating the database client',
    make: () => recordBuild('generate', () => run('npm', ['run', '--silent', 'generate', '-w', 'packages/studio'])),
  },
  cli: {
    title: 'Building the command line',
    make: () => recordBuild('cli', () => run(projectNode(), ['tools/build/bundle-cli.ts'])),
  },
  web: {
    title: 'Building the studio',
    make: () => recordBuild('web', () => run(projectNode(), ['tools/build/build-web.ts'])),
  },
}

async function install() {
  // `npm ci` empties node_modules, which a running Penstock is using, so a later change is applied in place.
  const command = existsSync(INSTALL_RECORD) ? ['install', '--no-save'] : ['ci']
  await run('npm', [...command, '--include=dev', '--include=optional', '--loglevel=error'])
  utimesSync(INSTALL_RECORD, new Date(), new Date())
}

/** Standard output is kept for the command that the user asked for. @param {string} file @param {string[]} args */
async function run(file, args) {
  const [code] = await once(spawn(file, args, { cwd: ROOT, stdio: ['ignore', 2, 2] }), 'exit')
  if (code !== 0) throw new Error(`\`${[file, ...args].join(' ')}\` failed. Its output is above.`)
}

async function prepare() {
  const goal = TARGETS.find((target) => target === process.argv[2])
  if (!goal) throw new Error(`Name one of: ${TARGETS.join(', ')}.`)
  for (const target of targetsFor(goal)) {
    if (!isStale(target)) continue
    await exclusively(target, async () => {
      if (!isStale(target)) return
      console.error(`${STEPS[target].title}...`)
      await STEPS[target].make()
    })
  }
}

prepare().catch((error) => {
  console.error(`Penstock could not be built: ${error.message}`)
  process.exitCode = 1
})
