// One group robot: its rate limit, and what its answers mean.
import { hash } from 'node:crypto'
import { PenstockError, say, type ConnectorContext, type Probe } from '@penstock/core'
import * as z from 'zod'
import { ApiClient } from '../http/api-client.ts'
import { fibonacciPause } from '../http/backoff.ts'
import { codeOfStatus, refused, strangeReply } from '../http/errors.ts'
import { MINUTE_MILLISECONDS } from './browser/limits.ts'
import type { RobotOptions } from './options.ts'
import { bookTurn } from './turns.ts'

const RATE_LIMITED = 45_009
/** The system is busy, or has too many calls at once. */
const BUSY = new Set([-1, 45_033])
const BAD_KEY = 93_000
/** Empty content, a bad type and a bad parameter: answers that only a known robot gives. */
const BAD_MESSAGE = new Set([44_004, 40_008, 40_058])
/** How often in a row the robot may say "later" to one message. */
const MOST_DEFERRALS = 5

const answerSchema = z.object({ errcode: z.int(), errmsg: z.string().default('') })
type Answer = z.output<typeof answerSchema>

export interface TextMessage {
  readonly content: string
  readonly mentioned_list?: readonly string[]
  readonly mentioned_mobile_list?: readonly string[]
}

function answerIn(body: Buffer): Answer | undefined {
  try {
    return answerSchema.parse(JSON.parse(body.toString()))
  } catch {
    return undefined
  }
}

export class Robot {
  /** Tells robots apart without giving away their keys. */
  readonly id: string
  readonly #url: URL
  readonly #key: string
  readonly #options: RobotOptions
  readonly #context: ConnectorContext
  readonly #client: ApiClient
  #hasWaited = false

  constructor(options: RobotOptions, context: ConnectorContext) {
    this.#url = new URL(options.url)
    this.#key = this.#url.searchParams.get('key')!
    this.id = hash('sha256', this.#key).slice(0, 16)
    this.#options = options
    this.#context = context
    this.#client = new ApiClient('WeCom', context, options)
  }

  /** A robot that says "later" has posted nothing, so that is waited out whatever `retry` is. */
  async post(message: TextMessage): Promise<void> {
    for (let deferrals = 1; ; deferrals++) {
      await this.#takeTurn()
      const answer = await this.#call(message)
      if (answer.errcode === 0) return
      const isLimited = answer.errcode === RATE_LIMITED
      if (deferrals > MOST_DEFERRALS || !(isLimited || BUSY.has(answer.errcode))) throw this.#refusal(answer)
      if (isLimited) await this.#waitForRobot(MINUTE_MILLISECONDS)
      else await this.#client.pause(fibonacciPause(deferrals, this.#options))
    }
  }

  /** Checks the key with an empty message, which the robot refuses, so the group sees nothing. */
  async probe(): Promise<Probe> {
    const start = performance.now()
    const answer = await this.#call({ content: '' })
    if (answer.errcode !== 0 && !BAD_MESSAGE.has(answer.errcode)) throw this.#refusal(answer)
    const encrypted = this.#url.protocol === 'https:'
    const milliseconds = Math.round(performance.now() - start)
    return { server: `WeCom (${this.#url.host})`, user: '', encrypted, verified: encrypted, milliseconds }
  }

  close(): void {
    this.#client.close()
  }

  async #takeTurn(): Promise<void> {
    const { shared, mostWait } = this.#context
    if (!shared) throw new Error('A message needs shared state, to keep to the rate limit')
    const rate = { count: this.#options.messagesPerMinute, milliseconds: MINUTE_MILLISECONDS }
    const wait = await bookTurn(shared, `rate/wecom/${this.id}`, rate, mostWait)
    if (wait > 0) await this.#waitForRobot(wait)
  }

  async #waitForRobot(milliseconds: number): Promise<void> {
    const seconds = Math.ceil(milliseconds / 1_000)
    const spent = say('The robot has had all the messages that it takes in a minute.', '机器人已达到每分钟消息数上限。')
    if (milliseconds > (this.#context.mostWait ?? Infinity))
      throw new PenstockError('busy', spent, say(`Try again in ${seconds} s.`, `请在 ${seconds} 秒后重试。`))
    if (!this.#hasWaited) {
      this.#context.notice(
        say(
          `${spent.en} Waiting ${seconds} s, and again as needed. More rows in one message (rowsPerMessage) would be quicker.`,
          `${spent.zh}等待 ${seconds} 秒，之后将按需继续等待。增加每条消息的行数（rowsPerMessage）可以加快发送。`,
        ),
      )
    }
    this.#hasWaited = true
    await this.#client.pause(milliseconds)
  }

  async #call(text: TextMessage): Promise<Answer> {
    const { status, body } = await this.#client.call({
      method: 'POST',
      url: this.#url,
      headers: { 'content-type': 'application/json; charset=utf-8' },
      body: Buffer.from(JSON.stringify({ msgtype: 'text', text })),
    })
    const answer = status === 200 ? answerIn(body) : undefined
    if (answer) return answer
    if (codeOfStatus(status) === 'transient') throw refused('transient', this.#url.origin, `HTTP ${status}`)
    throw strangeReply(this.#url, 'WeCom', status)
  }

  #refusal({ errcode, errmsg }: Answer): PenstockError {
    if (errcode === BAD_KEY) {
      return new PenstockError(
        'login',
        say(
          `WeCom knows no robot with this key (errcode ${errcode}).`,
          `企业微信中没有使用此 key 的机器人（errcode ${errcode}）。`,
        ),
        say(
          'Copy the webhook URL again from the group, and check that the robot has not been removed.',
          '请从群里重新复制 Webhook 地址，并确认机器人未被移除。',
        ),
      )
    }
    const reason = `errcode ${errcode}, ${errmsg.replaceAll(this.#key, '***').slice(0, 200)}`
    const passes = errcode === RATE_LIMITED || BUSY.has(errcode)
    return new PenstockError(
      passes ? 'transient' : 'server',
      say(`WeCom refused a message (${reason}).`, `企业微信拒绝了一条消息（${reason}）。`),
      passes
        ? say(
            'Run again later. If other programs use this robot, give Penstock one of its own.',
            '请稍后重新运行。如果其他程序也在使用此机器人，请为 Penstock 单独添加一个。',
          )
        : say('Look the code up in WeCom’s list of error codes.', '请在企业微信的全局错误码列表中查询该错误码。'),
    )
  }
}
