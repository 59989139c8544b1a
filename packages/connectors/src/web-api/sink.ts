// Rows as JSON requests. The engine counts a request's rows only once `send` has seen them accepted.
import { randomUUID } from 'node:crypto'
import { formatCount, parseJsonPath, parseOrThrow, PenstockError, say } from '@penstock/core'
import type { Batch, Localized, Mailing, Message, Messenger } from '@penstock/core'
import { fileInMemory, JsonDocument } from '@penstock/formats/json/document'
import { jsonLinesEncoder } from '@penstock/formats/json/encode'
import { escapeComponent } from '../http/addresses.ts'
import type { Answer, Api } from './api.ts'
import { withIsoTimes } from './iso-times.ts'
import { httpSinkOptions, type HttpSinkOptions } from './manifest.ts'
import {
  isSuccess,
  isWebPage,
  outerMembers,
  reportedError,
  reportedFault,
  statusError,
  webPageError,
} from './refusals.ts'

const [NEWLINE, COMMA] = [0x0a, 0x2c]
/** They blame the rows, so the engine looks for the ones at fault. */
const BAD_ROWS = [400, 409, 413, 422]
const MULTI_STATUS = 207
/** Some receivers echo what they were sent. */
const MAX_REPLY_BYTES = 48 << 20

const SAY_WHEN = say(
  'If that reply means success, say so in "acceptedWhen": such as code=1, or status for any 2xx.',
  '如果该响应表示成功，请在 acceptedWhen 中说明，例如 code=1，或填 status 表示任何 2xx 响应。',
)

export class HttpMessenger implements Messenger {
  readonly writers: number
  readonly #api: Api
  readonly #options: HttpSinkOptions
  readonly #table: string
  readonly #url: URL
  readonly #encode: (batch: Batch) => Uint8Array
  readonly #before: Buffer
  readonly #after: Buffer

  constructor(api: Api, { table, columns, options: given }: Mailing) {
    const options = parseOrThrow(httpSinkOptions, given)
    const { sendAs, wrapIn, path = '' } = options
    if (sendAs === 'lines' && wrapIn !== undefined)
      throw new PenstockError('invalid', say('JSON Lines cannot be wrapped in a key.', 'JSON Lines 不能使用外层键名。'))
    const [open, close] = { array: ['[', ']'], lines: ['', '\n'], object: ['', ''] }[sendAs]
    this.writers = options.requestsAtOnce
    this.#api = api
    this.#options = options
    this.#table = table
    this.#url = api.urlOf(path.replaceAll('{table}', escapeComponent(table)))
    this.#encode = jsonLinesEncoder(columns.map(({ name }) => name))
    this.#before = Buffer.from(wrapIn === undefined ? open! : `{${JSON.stringify(wrapIn)}:${open}`)
    this.#after = Buffer.from(wrapIn === undefined ? close! : `${close}}`)
  }

  *pack(batch: Batch): Generator<Message> {
    const { sendAs, batchSize, batchBytes } = this.#options
    const lines = Buffer.from(this.#encode({ ...batch, columns: batch.columns.map(withIsoTimes) }))
    const mostRows = sendAs === 'object' ? 1 : batchSize
    const room = batchBytes - this.#before.length - this.#after.length
    for (let start = 0; start < lines.length;) {
      let [end, rows] = [lines.indexOf(NEWLINE, start), 1]
      for (let next; rows < mostRows && (next = lines.indexOf(NEWLINE, end + 1)) >= 0 && next - start <= room; rows++) {
        if (sendAs === 'array') lines[end] = COMMA
        end = next
      }
      const body = Buffer.concat([this.#before, lines.subarray(start, end), this.#after])
      yield { rows, send: () => this.#send(body) }
      start = end + 1
    }
  }

  async #send(body: Buffer): Promise<void> {
    const { method, sendAs, batchBytes } = this.#options
    if (body.length > batchBytes) {
      const [size, most] = [formatCount(body.length), formatCount(batchBytes)]
      throw new PenstockError(
        'rejected',
        say(
          `As JSON it takes ${size} bytes, and a request may have ${most}.`,
          `其 JSON 为 ${size} 字节，超过了单个请求 ${most} 字节的上限。`,
        ),
        say('Raise "batchBytes" if the receiver allows.', '如果接收方允许，请调大 batchBytes。'),
      )
    }
    const answer = await this.#api.call({
      method: method.toUpperCase() as Uppercase<typeof method>,
      url: this.#url,
      headers: {
        accept: 'application/json, */*',
        'content-type': sendAs === 'lines' ? 'application/x-ndjson' : 'application/json',
        'idempotency-key': randomUUID(),
        'x-penstock-table': escapeComponent(this.#table),
      },
      body,
      maxReplyBytes: MAX_REPLY_BYTES,
    })
    await this.#check(answer, say(`the rows of "${this.#table}"`, `“${this.#table}”的数据`))
  }

  async #check(answer: Answer, subject: Localized): Promise<void> {
    const [api, { acceptedWhen }] = [this.#api, this.#options]
    if (!isSuccess(answer))
      throw statusError(api, answer, subject, BAD_ROWS.includes(answer.status) ? 'rejected' : undefined)
    if (acceptedWhen === 'status') return
    if (isWebPage(answer)) throw webPageError(answer, subject)
    // Many receivers answer with a word of plain text, or with nothing.
    const document = await JsonDocument.read(fileInMemory('', answer.body)).catch(() => undefined)
    const said = (): string => answer.body.toString('utf8', 0, 65_536) || '(empty)'
    if (acceptedWhen === undefined) {
      const isBroken = !document && /^\s*[[{]/.test(said())
      const fault =
        answer.status === MULTI_STATUS || isBroken ? said() : document && reportedFault(outerMembers(document))
      if (fault) throw reportedError(api, fault, subject, SAY_WHEN)
      return
    }
    const [, path, wanted] = /^([^=]+?)\s*=\s*(.*)$/s.exec(acceptedWhen)!
    const found = document?.select(parseJsonPath(path!)!).map((span) => document.text(span)) ?? []
    if (found.length > 0 && found.every((json) => json === wanted || (json[0] === '"' && JSON.parse(json) === wanted)))
      return
    const remedy = say(`Rows count as accepted only with ${acceptedWhen}.`, `只有满足 ${acceptedWhen} 才算发送成功。`)
    throw reportedError(api, said(), subject, remedy)
  }
}
