import { sharedServer, type Server, type ServerName } from '@penstock/servers'

const started = new Map<ServerName, Promise<Server>>()

/** A shared server, started if it is not running. */
export function runningServer(name: ServerName): Promise<Server> {
  if (!started.has(name)) {
    const server = sharedServer(name)
    started.set(
      name,
      server.up().then(() => server),
    )
  }
  return started.get(name)!
}

export function serverUrl(name: ServerName): string {
  return sharedServer(name).url()
}

/** The path of the PEM file of the authority that signed the server's certificate, which names 127.0.0.1 alone. */
export function serverCa(name: ServerName): string {
  return sharedServer(name).ca
}
