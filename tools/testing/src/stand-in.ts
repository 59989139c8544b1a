import { once } from 'node:events'
import { createServer, request as send, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { HOST } from '@penstock/servers'

export interface StandIn {
  /** As `127.0.0.1:port`. */
  readonly host: string
  /** The method and path of each request so far. */
  readonly requests: readonly string[]
  readonly close: () => Promise<void>
}

/** An HTTP server on loopback, for what a real one cannot be made to do. A handler that throws hangs up. */
export async function standIn(
  handle: (request: IncomingMessage, response: ServerResponse) => unknown,
): Promise<StandIn> {
  const requests: string[] = []
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`)
    Promise.resolve()
      .then(() => handle(request, response))
      .catch(() => response.destroy())
  }).listen(0, HOST)
  await once(server, 'listening')
  return {
    host: `${HOST}:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      if (!server.listening) return
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}

/** Hands a request to the real server on a loopback port, and gives its reply. */
export async function forward(request: IncomingMessage, port: number): Promise<IncomingMessage> {
  const { method, url: path, headers } = request
  const [reply] = await once(request.pipe(send({ host: HOST, port, method, path, headers, agent: false })), 'response')
  return reply as IncomingMessage
}

export function relay(reply: IncomingMessage, response: ServerResponse): void {
  reply.pipe(response.writeHead(reply.statusCode!, reply.headers))
}
