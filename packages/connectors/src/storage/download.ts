import type { HttpClient } from '../http/client.ts'
import type { Reply } from '../http/exchange.ts'
import { changedWhileRead, endsEarly, noSuchFile } from './errors.ts'
import type { Storage } from './storage.ts'

/** One attempt to get a part of a file that is not empty. Undefined if it starts past the file's end. */
export type OpenRange = (path: string, start: number, length: number) => Promise<Reply | undefined>

/** The reading half of a store that is reached over HTTP. */
export class Downloads {
  readonly #storage: Pick<Storage, 'stat' | 'urlOf'>
  readonly #http: HttpClient
  readonly #open: OpenRange

  constructor(storage: Pick<Storage, 'stat' | 'urlOf'>, http: HttpClient, open: OpenRange) {
    this.#storage = storage
    this.#http = http
    this.#open = open
  }

  async read(path: string, start: number, length: number): Promise<Uint8Array> {
    if (length === 0) return new Uint8Array()
    const bytes = await this.#http.retrying(async () => (await this.#open(path, start, length))?.bytes(length))
    if (bytes?.length !== length) throw endsEarly(this.#storage.urlOf(path), start + length)
    return bytes
  }

  /** Servers drop a reader that is slow, so it goes on from where it broke off, if the file is still the same. */
  async *stream(path: string, start: number): AsyncGenerator<Uint8Array> {
    const url = this.#storage.urlOf(path)
    const file = await this.#storage.stat(path)
    if (!file) throw noSuchFile(url)
    let isResumed = false
    for (let at = start, failures = 0; at < file.size; isResumed = true) {
      try {
        for await (const chunk of (await this.#open(path, at, file.size - at))?.chunks() ?? []) {
          // Asked once the new reply has begun, so that no change can slip in between.
          if (isResumed && (await this.#storage.stat(path))?.version !== file.version) {
            failures = Infinity
            throw changedWhileRead(url)
          }
          isResumed = false
          failures = 0
          at += chunk.length
          yield chunk
        }
        if (at !== file.size) throw endsEarly(url, file.size)
      } catch (error) {
        await this.#http.pauseAfter(error, failures++)
      }
    }
  }
}
