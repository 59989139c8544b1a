import type { Socket } from 'node:net'
import { fromCompact, toCompact } from './compact.ts'
import { decodeReply, type Struct } from './decode.ts'
import { encodeCall, i32, type Fields } from './encode.ts'
import { FrameTooLong, ProtocolError } from './wire.ts'

export const MAX_FRAME_BYTES = 256 * 2 ** 20

interface Wire {
  /** The compact protocol instead of the binary one. */
  readonly compact?: boolean
  /** Of a reply. */
  readonly maxFrameBytes?: number
}

/** Calls over the framed transport, in which each message follows its length. They go one at a time, in order. */
export class ThriftConnection {
  private readonly socket: Socket
  private readonly wire: Required<Wire>
  private chunks: Buffer[] = []
  private buffered = 0
  private failure: Error | undefined
  private wake = (): void => {}
  private sequence = 0
  private last: Promise<unknown> = Promise.resolve()

  /** The socket may still be connecting. */
  constructor(socket: Socket, { compact = false, maxFrameBytes = MAX_FRAME_BYTES }: Wire = {}) {
    this.socket = socket
    this.wire = { compact, maxFrameBytes }
    socket.setNoDelay(true).setKeepAlive(true, 30_000)
    socket.on('data', (chunk: Buffer) => {
      this.chunks.push(chunk)
      this.buffered += chunk.length
      if (this.buffered > MAX_FRAME_BYTES + maxFrameBytes)
        this.destroy(new ProtocolError('the server sends without being asked'))
      this.wake()
    })
    socket.on('error', (error) => this.destroy(error))
    socket.on('close', () => this.destroy(new Error('the server closed the connection')))
  }

  get usable(): boolean {
    return this.failure === undefined
  }

  /** Gives the reply's struct, whose field 0 is the result. */
  call(method: string, args: Fields): Promise<Struct> {
    const reply = this.last.then(async () => {
      try {
        const { compact, maxFrameBytes } = this.wire
        const message = encodeCall(method, ++this.sequence, args)
        this.sendFrame(compact ? toCompact(message) : message)
        const frame = await this.takeFrame(maxFrameBytes)
        return decodeReply(compact ? fromCompact(frame) : frame, this.sequence)
      } catch (error) {
        if (error instanceof ProtocolError) this.destroy(error)
        throw error
      }
    })
    this.last = reply.catch(() => {})
    return reply
  }

  /** With `take` and `takeFrame`, for a handshake before the first call. */
  sendFrame(bytes: Uint8Array, before: Uint8Array = new Uint8Array()): void {
    if (this.failure) throw this.failure
    this.socket.write(Buffer.concat([before, ...i32(bytes.length).parts, bytes]))
  }

  async take(size: number): Promise<Buffer> {
    while (this.buffered < size) {
      if (this.failure) throw this.failure
      await new Promise<void>((resolve) => (this.wake = resolve))
    }
    const all = this.chunks.length === 1 ? this.chunks[0]! : Buffer.concat(this.chunks)
    this.buffered -= size
    this.chunks = this.buffered > 0 ? [all.subarray(size)] : []
    return all.subarray(0, size)
  }

  async takeFrame(most = MAX_FRAME_BYTES): Promise<Buffer> {
    const size = (await this.take(4)).readUInt32BE()
    if (size > most) throw new FrameTooLong(`a message has ${size} bytes, and the limit is ${most}`)
    return this.take(size)
  }

  /** Calls in flight fail with `reason`. */
  destroy(reason = new Error('the connection was closed')): void {
    this.failure ??= reason
    this.socket.destroy()
    this.wake()
  }
}
