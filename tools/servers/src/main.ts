import { DEFAULT_SERVERS, isServerName, SERVER_NAMES, sharedServer, type ServerName } from './catalog.ts'
import { UnsupportedMachine } from './kind.ts'
import { removeAbandonedServers } from './private-server.ts'
import { reasonOf } from './run.ts'

const [action, ...names] = process.argv.slice(2)

async function report(name: ServerName, work: () => Promise<string>): Promise<void> {
  try {
    console.log(`${name.padEnd(16)}${await work()}`)
  } catch (error) {
    console.error(`${name.padEnd(16)}${reasonOf(error)}`)
    if (names.length > 0 || !(error instanceof UnsupportedMachine)) process.exitCode = 1
  }
}

async function up(name: ServerName): Promise<string> {
  const server = sharedServer(name)
  await server.up()
  return server.place.tls ? `${server.url()}  CA: ${server.ca}` : server.url()
}

async function down(name: ServerName): Promise<string> {
  const server = sharedServer(name)
  const outcome = server.pid ? 'stopped' : 'not running'
  await server.down()
  return outcome
}

if ((action !== 'up' && action !== 'down') || !names.every(isServerName)) {
  console.error(`Usage: npm run servers -- up|down [NAME...]\nNames: ${SERVER_NAMES.join(', ')}`)
  process.exitCode = 2
} else {
  const [work, all] = action === 'up' ? [up, DEFAULT_SERVERS] : [down, SERVER_NAMES]
  await Promise.all((names.length > 0 ? names : all).map((name) => report(name, () => work(name))))
  await removeAbandonedServers()
}
