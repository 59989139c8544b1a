// A loopback node in front of the real one, for the answers that a single healthy server never gives.
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { onTestFinished } from 'vitest'
import { i32, list, struct, text, type Encoded } from '../../../connectors/src/thrift/encode.ts'
import type { Place } from '../support/run.ts'

const REPLY = Buffer.of(0x80, 1, 0, 2)

export function status(code: number, { message = '', parts = [] as Encoded[], port = 0 } = {}): Encoded {
  return struct({
    1: i32(code),
    2: text(message),
    3: parts.length > 0 ? list('struct', parts) : undefined,
    4: port > 0 ? struct({ 1: text('127.0.0.1'), 2: i32(port) }) : undefined,
  })
}

export interface Answer {
  /** In place of the server's. */
  readonly status?: Encoded
  /** The server gets the write all the same. */
  readonly stored?: boolean
  /** The node stops listening, and drops its connections. */
  readonly dies?: boolean
}

function eachFrame(socket: Socket, handle: (frame: Buffer) => void): void {
  let held = Buffer.alloc(0)
  socket.on('error', () => {})
  socket.on('data', (bytes: Buffer) => {
    held = Buffer.concat([held, bytes])
    while (held.length >= 4 && held.length >= 4 + held.readUInt32BE()) {
      const frame = held.subarray(0, 4 + held.readUInt32BE())
      held = held.subarray(frame.length)
      handle(frame)
    }
  })
}

/** `answer` is asked about each write, counted from 1. */
export async function standInNode(
  { connection }: Place,
  answer: (nth: number) => Answer | undefined = () => undefined,
) {
  const real = new URL(`iotdb://${String(connection.options.nodeUrls)}`)
  const writes: Buffer[] = []
  const sockets = new Set<Socket>()
  const stop = (): void => {
    listener.close()
    for (const socket of sockets) socket.destroy()
  }
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: real.hostname, port: Number(real.port), noDelay: true })
    sockets.add(client.on('close', () => server.destroy()))
    let instead: Buffer | undefined
    eachFrame(server, (frame) => {
      client.write(instead ?? frame)
      instead = undefined
    })
    eachFrame(client, (frame) => {
      // Its method's name and its sequence number.
      const head = frame.subarray(8, 16 + frame.readUInt32BE(8))
      const chosen = head.includes('insertTablet') ? answer(writes.push(frame)) : undefined
      if (chosen?.dies) return stop()
      if (!chosen?.status) return void server.write(frame)
      const body = Buffer.concat([REPLY, head, ...struct({ 0: chosen.status }).parts])
      const reply = Buffer.concat([...i32(body.length).parts, body])
      if (chosen.stored) instead = reply
      ;(chosen.stored ? server : client).write(chosen.stored ? frame : reply)
    })
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(stop)
  const { port } = listener.address() as AddressInfo
  const nodeUrls = `127.0.0.1:${port}`
  return { port, nodeUrls, writes, connection: { ...connection, options: { ...connection.options, nodeUrls } } }
}
