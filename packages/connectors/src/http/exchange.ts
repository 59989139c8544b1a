import type { ClientRequest, IncomingHttpHeaders, IncomingMessage } from 'node:http'
import type { PenstockError } from '@penstock/core'
import { replyTooLarge } from './errors.ts'

const MAX_TEXT_BYTES = 32 << 20
/** Bodies go out in pieces, so that the time limit is on silence and not on size. */
const PIECE_BYTES = 1 << 20

/** Its body must be read or discarded. */
export interface Reply {
  readonly url: URL
  readonly status: number
  readonly headers: IncomingHttpHeaders
  chunks(): AsyncGenerator<Uint8Array>
  /** Fails if there is more than `limit`. */
  bytes(limit: number): Promise<Uint8Array>
  text(): Promise<string>
  discard(): Promise<void>
}

/** One request and its reply. Time counts only while the server is waited for, so a slow caller is never cut off. */
export class Exchange {
  readonly #request: ClientRequest
  readonly #url: URL
  readonly #patience: number
  readonly #explain: (error: unknown) => PenstockError
  readonly #response: Promise<IncomingMessage>
  #cause: Error | undefined
  #over = false
  #wake: (() => void) | undefined

  constructor(request: ClientRequest, url: URL, patience: number, explain: (error: unknown) => PenstockError) {
    this.#request = request
    this.#url = url
    this.#patience = patience
    this.#explain = explain
    this.#response = new Promise((resolve, reject) => request.once('response', resolve).on('error', reject))
    const over = (): void => {
      this.#over = true
      this.#wake?.()
    }
    this.#response.then(over, over)
  }

  /** False once the server has answered or hung up; `end` then tells why. */
  async write(bytes: Uint8Array): Promise<boolean> {
    for (let at = 0; at < bytes.length && !this.#over; at += PIECE_BYTES) {
      if (this.#request.write(bytes.subarray(at, at + PIECE_BYTES))) continue
      await this.#wait(
        new Promise<void>((resolve) => {
          this.#wake = resolve
          this.#request.once('drain', resolve)
        }),
      )
    }
    return !this.#over
  }

  async end(): Promise<Reply> {
    // A body that was cut short must not look whole.
    const isCutShort = this.#over
    if (!isCutShort) this.#request.end()
    const response = await this.#wait(this.#response)
    // An error that comes while nobody reads is met at the next read.
    response.on('error', () => {})
    if (isCutShort) response.once('end', () => this.#request.destroy())
    const bytes = async (limit: number): Promise<Buffer> => {
      const chunks: Uint8Array[] = []
      let size = 0
      for await (const chunk of this.#chunks(response)) {
        if ((size += chunk.length) > limit) throw replyTooLarge(this.#url, limit)
        chunks.push(chunk)
      }
      return Buffer.concat(chunks)
    }
    return {
      url: this.#url,
      status: response.statusCode!,
      headers: response.headers,
      chunks: () => this.#chunks(response),
      bytes,
      text: async () => (await bytes(MAX_TEXT_BYTES)).toString(),
      discard: () =>
        bytes(PIECE_BYTES).then(
          () => {},
          () => {},
        ),
    }
  }

  cancel(cause: Error = new Error('cancelled')): void {
    this.#cause ??= cause
    this.#request.destroy(cause)
  }

  async *#chunks(response: IncomingMessage): AsyncGenerator<Uint8Array> {
    const chunks: AsyncIterator<Uint8Array> = response[Symbol.asyncIterator]()
    try {
      for (let next; !(next = await this.#wait(chunks.next())).done;) yield next.value
    } finally {
      if (!response.readableEnded) response.destroy()
    }
  }

  async #wait<T>(event: Promise<T>): Promise<T> {
    const silence = (): void => this.cancel(new Error(`no answer in ${this.#patience / 1000} s`))
    const timer = setTimeout(silence, this.#patience)
    try {
      return await event
    } catch (error) {
      throw this.#explain(this.#cause ?? error)
    } finally {
      clearTimeout(timer)
    }
  }
}
