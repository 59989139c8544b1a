import { hasCode, PenstockError } from '@penstock/core'
import type { HttpClient } from '../http/client.ts'
import { refused } from '../http/errors.ts'
import type { Exchange } from '../http/exchange.ts'
import type { FileOutput } from './storage.ts'
import { UPLOAD_HEADERS, type WebHdfsClient } from './webhdfs-client.ts'
import { dataNodeUnreachable } from './webhdfs-errors.ts'

const HELD_BYTES = 1 << 20
/** Without the flag a DataNode closes a block but does not sync it. */
const CREATE = { op: 'CREATE', overwrite: true, createflag: 'CREATE,SYNC_BLOCK' }

/** A small file is held and sent whole, which can be tried again. A larger one streams in one request, which cannot. */
export class WebHdfsOutput implements FileOutput {
  readonly #client: WebHdfsClient
  readonly #http: HttpClient
  readonly #path: string
  #held: Uint8Array[] = []
  #heldBytes = 0
  #upload: Exchange | undefined

  constructor(client: WebHdfsClient, http: HttpClient, path: string) {
    this.#client = client
    this.#http = http
    this.#path = path
  }

  async write(bytes: Uint8Array): Promise<void> {
    this.#held.push(bytes)
    if ((this.#heldBytes += bytes.length) < HELD_BYTES) return
    const upload = (this.#upload ??= await this.#begin())
    for (const chunk of this.#held.splice(0)) {
      if (await upload.write(chunk)) continue
      await this.#finish(upload)
      throw refused('transient', this.#client.urlOf(this.#path), 'it ended the upload early')
    }
  }

  async end(): Promise<void> {
    if (this.#upload) return this.#finish(this.#upload)
    const reply = await this.#http.retrying(() => this.#client.transfer('PUT', this.#path, CREATE, this.#held))
    this.#held = []
    await reply.discard()
  }

  async abort(): Promise<void> {
    this.#held = []
    this.#upload?.cancel()
  }

  async #begin(): Promise<Exchange> {
    const reply = await this.#http.retrying(() => this.#client.askNameNode('PUT', this.#path, CREATE))
    return this.#http.open({ method: 'PUT', url: await this.#client.redirectOf(reply), headers: UPLOAD_HEADERS })
  }

  async #finish(upload: Exchange): Promise<void> {
    try {
      await (await this.#client.checked(await upload.end(), this.#path)).discard()
      this.#upload = undefined
    } catch (error) {
      if (!hasCode(error, 'unreachable')) throw error
      // The task's next try may get another DataNode.
      const { problem } = dataNodeUnreachable(error, this.#client.urlOf(this.#path))
      throw PenstockError.from({ ...problem, code: 'transient' })
    }
  }
}
