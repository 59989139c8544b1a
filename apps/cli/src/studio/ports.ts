import { once } from 'node:events'
import { createServer, type AddressInfo } from 'node:net'
import { PenstockError, say } from '@penstock/core'
import { reasonOf } from '@penstock/studio'

/** Listens for a moment, and returns the port; 0 asks for any free one. */
export async function tryPort(host: string, port: number): Promise<number> {
  const server = createServer((socket) => socket.destroy()).listen(port, host)
  await once(server, 'listening')
  const address = server.address() as AddressInfo
  await once(server.close(), 'close')
  return address.port
}

export async function requireFreePort(host: string, port: number): Promise<number> {
  try {
    return await tryPort(host, port)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') {
      throw new PenstockError(
        'busy',
        say(`Port ${port} on ${host} is already in use.`, `${host} 的端口 ${port} 已被占用。`),
        say(
          'Stop the program that uses it, or choose another with --port.',
          '请停止占用它的程序，或用 --port 指定其他端口。',
        ),
      )
    }
    throw new PenstockError(
      'invalid',
      say(
        `Could not listen on ${host}, port ${port}: ${reasonOf(error)}.`,
        `无法监听 ${host} 的端口 ${port}：${reasonOf(error)}。`,
      ),
      say(
        'Give --host an address of this machine, and --port a number above 1023.',
        '请为 --host 指定本机地址，并为 --port 指定大于 1023 的端口。',
      ),
    )
  }
}
