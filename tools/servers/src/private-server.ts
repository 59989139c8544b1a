import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { isServerName, sharedServer, type ServerName } from './catalog.ts'
import { SERVERS_FOLDER } from './folders.ts'
import { freePort } from './ports.ts'
import { commandLine } from './processes.ts'
import { Server } from './server.ts'

/** Starts an instance with its own port and folder, for a test that stops or kills it. End it with `down`. */
export async function privateServer(name: ServerName): Promise<Server> {
  await removeAbandonedServers()
  const server = instance(name, process.pid, await freePort())
  await server.up()
  return server
}

/** Ends the private servers of processes that died before they could. */
export async function removeAbandonedServers(): Promise<void> {
  for (const folder of existsSync(SERVERS_FOLDER) ? readdirSync(SERVERS_FOLDER) : []) {
    const [, name = '', owner, port] = /^private\.(.+)\.(\d+)\.(\d+)$/.exec(folder) ?? []
    if (isServerName(name) && !commandLine(Number(owner))) await instance(name, Number(owner), Number(port)).down()
  }
}

function instance(name: ServerName, owner: number, port: number): Server {
  const { kind, place } = sharedServer(name)
  return new Server(kind, { ...place, port, folder: join(SERVERS_FOLDER, `private.${name}.${owner}.${port}`) })
}
