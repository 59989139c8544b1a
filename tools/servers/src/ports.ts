import { once } from 'node:events'
import { createServer, type AddressInfo } from 'node:net'
import { HOST } from './kind.ts'

/** Gives a loopback port that nothing listens on: the one asked for, which throws when taken, or any. */
export async function freePort(wanted = 0): Promise<number> {
  const listener = createServer().listen(wanted, HOST)
  try {
    await once(listener, 'listening')
  } catch (cause) {
    throw new Error(`Port ${wanted} is taken by another program. Stop that program and try again.`, { cause })
  }
  const { port } = listener.address() as AddressInfo
  await once(listener.close(), 'close')
  return port
}
