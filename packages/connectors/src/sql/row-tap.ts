// Takes a result's rows off a driver's socket as bytes. The driver still does login and TLS, sends the statement
// and sees every message that is not a row, so it reports the end and any error as usual.
import type { Duplex } from 'node:stream'
import { newCells, viewOf, type Batch, type Cells } from '@penstock/core'

/** Small enough to stay in the processor's cache while it is decoded a column at a time. */
const BATCH_BYTES_PER_COLUMN = 16 * 1024
const MIN_BATCH_BYTES = 256 * 1024
const MAX_BATCH_BYTES = 2 * 1024 * 1024
const SOCKET_READ_BYTES = 64 * 1024
const MAX_WAITING_BATCHES = 2

/** Bytes received and not yet decoded. */
export class RowWindow {
  bytes: Buffer
  view: DataView
  filled = 0
  /** Where the first message that is not yet whole starts. */
  scanned = 0
  rows = 0
  private starts = new Int32Array(4096)

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity)
    this.view = viewOf(this.bytes)
  }

  append(chunk: Buffer): void {
    if (this.filled + chunk.length > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(Math.ceil((this.filled + chunk.length) * 1.5))
      this.bytes.copy(larger, 0, 0, this.filled)
      this.bytes = larger
      this.view = viewOf(larger)
    }
    this.filled += chunk.copy(this.bytes, this.filled)
  }

  addRow(start: number): void {
    if (this.rows === this.starts.length) {
      const larger = new Int32Array(this.rows * 2)
      larger.set(this.starts)
      this.starts = larger
    }
    this.starts[this.rows++] = start
  }

  copyOf(start: number, end: number): Buffer {
    return Buffer.from(this.bytes.subarray(start, end))
  }

  drain(decode: RowProtocol['decode']): Batch {
    const batch = decode(newCells(this.bytes, this.rows), this.starts.subarray(0, this.rows))
    this.bytes.copyWithin(0, this.scanned, this.filled)
    this.filled -= this.scanned
    this.scanned = this.rows = 0
    return batch
  }
}

export interface RowProtocol {
  readonly columnCount: number
  /** Goes through the window's whole messages: notes each row, and passes the others on to the driver. */
  readonly scan: (window: RowWindow, passOn: (message: Buffer) => void) => void
  /** `cells` is scratch space, and `rowStarts` may be overwritten. The batch must not share the window's bytes. */
  readonly decode: (cells: Cells, rowStarts: Int32Array) => Batch
}

export async function* tapRows(
  socket: Duplex,
  protocol: RowProtocol,
  run: () => Promise<unknown>,
): AsyncGenerator<Batch> {
  const batchBytes = Math.min(MAX_BATCH_BYTES, Math.max(MIN_BATCH_BYTES, protocol.columnCount * BATCH_BYTES_PER_COLUMN))
  const window = new RowWindow(batchBytes + SOCKET_READ_BYTES)
  const driverListeners = socket.listeners('data') as ((chunk: Buffer) => void)[]
  const passOn = (message: Buffer): void => driverListeners.forEach((listener) => listener(message))
  const waiting: Batch[] = []
  let outcome: { readonly error?: unknown } | undefined
  let wake = (): void => {}

  const finish = (result: { readonly error?: unknown }): void => {
    outcome ??= result
    wake()
  }
  const receive = (chunk: Buffer): void => {
    if (outcome && 'error' in outcome) return
    try {
      window.append(chunk)
      protocol.scan(window, passOn)
      if (window.scanned < batchBytes || window.rows === 0) return
      if (waiting.push(window.drain(protocol.decode)) >= MAX_WAITING_BATCHES) socket.pause()
      wake()
    } catch (error) {
      finish({ error })
    }
  }

  socket.removeAllListeners('data').on('data', receive)
  run().then(
    () => finish({}),
    (error: unknown) => finish({ error }),
  )
  for (;;) {
    if (outcome && 'error' in outcome) throw outcome.error
    const batch = waiting.shift()
    socket.resume()
    if (batch) yield batch
    else if (outcome) break
    else await new Promise<void>((resolve) => (wake = resolve))
  }
  socket.off('data', receive)
  for (const listener of driverListeners) socket.on('data', listener)
  if (window.scanned < window.filled) passOn(window.copyOf(window.scanned, window.filled))
  if (window.rows > 0) yield window.drain(protocol.decode)
}
