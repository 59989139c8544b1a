// A loopback proxy that can stop a conversation at a chosen moment. It knows no protocol: statements are found as
// text in what the client sends, so TLS must be off.
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import type { Connection } from '@penstock/core'
import type { Place } from '../support/run.ts'

export interface Moment {
  /** Matched in order on one connection. The message that matches the last is the moment. By default, any message. */
  readonly statements?: readonly RegExp[]
  /** Which time that happens, from 1. */
  readonly nth?: number
  /** Let the message through, and hold the server's answer instead. */
  readonly answered?: boolean
  /** The share of the held message's bytes that still gets through. */
  readonly share?: number
}

interface Trap extends Moment {
  seen: number
  readonly steps: Map<Link, number>
  readonly spring: (link: Link) => void
}

/** One connection. While it is held nothing passes, not even the news that one side has gone. */
export class Link {
  /** Resolves once the server's side is closed. */
  readonly closed: Promise<void>
  private readonly client: Socket
  private readonly server: Socket
  private waiting: (() => void)[] | undefined
  private answerTrap: Trap | undefined

  constructor(client: Socket, server: Socket, trapFor: (link: Link, text: string) => Trap | undefined) {
    this.client = client
    this.server = server
    this.closed = new Promise((resolve) => server.on('close', () => resolve()))
    client.on('data', (bytes: Buffer) => {
      const trap = trapFor(this, bytes.toString('latin1'))
      if (trap?.answered) this.answerTrap = trap
      this.forward(server, bytes, trap?.answered ? undefined : trap)
    })
    server.on('data', (bytes: Buffer) => {
      this.forward(client, bytes, this.answerTrap)
      this.answerTrap = undefined
    })
    for (const [one, other] of [
      [client, server],
      [server, client],
    ] as const) {
      one.on('error', () => {})
      for (const event of ['end', 'close']) one.on(event, () => this.pass(() => other.end()))
    }
  }

  hold() {
    this.waiting ??= []
  }

  release() {
    const steps = this.waiting ?? []
    this.waiting = undefined
    for (const step of steps) step()
  }

  /** What was held is lost. */
  cut() {
    this.client.destroy()
    this.server.destroy()
  }

  private forward(to: Socket, bytes: Buffer, trap: Trap | undefined) {
    const through = trap ? Math.floor(bytes.length * (trap.share ?? 0)) : bytes.length
    this.pass(() => to.write(bytes.subarray(0, through)))
    if (!trap) return
    this.hold()
    this.pass(() => to.write(bytes.subarray(through)))
    trap.spring(this)
  }

  private pass(step: () => void) {
    if (this.waiting) this.waiting.push(step)
    else step()
  }
}

export class Wiretap implements Place {
  /** Every message that clients have sent since `reset`. */
  private messages: string[] = []
  private readonly behind: Connection
  private readonly listener = createServer({ noDelay: true, allowHalfOpen: true }, (client) => this.accept(client))
  private readonly links = new Set<Link>()
  private readonly traps = new Set<Trap>()
  private isDown = false

  private constructor(behind: Connection) {
    this.behind = behind
  }

  static async before({ connection }: Place) {
    const tap = new Wiretap(connection)
    await once(tap.listener.listen(0, '127.0.0.1'), 'listening')
    return tap
  }

  get connection(): Connection {
    const { port } = this.listener.address() as AddressInfo
    return { ...this.behind, options: { ...this.behind.options, port, tls: 'off' } }
  }

  /** Resolves with the connection, held, when the moment comes. */
  holdAt(moment: Moment): Promise<Link> {
    return new Promise((spring) => this.traps.add({ ...moment, seen: 0, steps: new Map(), spring }))
  }

  count(statement: RegExp) {
    return this.messages.filter((text) => statement.test(text)).length
  }

  /** Holds the connections that are open now. */
  freeze() {
    for (const link of this.links) link.hold()
  }

  /** Cuts every connection, new ones too. */
  goDown() {
    this.isDown = true
    for (const link of this.links) link.cut()
  }

  resume() {
    this.isDown = false
    for (const link of this.links) link.release()
  }

  /** Forgets the messages so far, and the moments that never came. */
  reset() {
    this.messages = []
    this.traps.clear()
  }

  [Symbol.dispose]() {
    this.goDown()
    this.listener.close()
  }

  private accept(client: Socket) {
    if (this.isDown) return void client.destroy()
    const { host, port } = this.behind.options as { host: string; port: number }
    const link = new Link(client, connect({ host, port, noDelay: true }), (from, text) => this.trapFor(from, text))
    this.links.add(link)
    client.on('close', () => void link.closed.then(() => this.links.delete(link)))
  }

  private trapFor(link: Link, text: string) {
    this.messages.push(text)
    for (const trap of this.traps) {
      const { statements = [/^/], nth = 1, steps } = trap
      const step = steps.get(link) ?? 0
      if (!statements[step]!.test(text)) continue
      steps.set(link, (step + 1) % statements.length)
      if (step + 1 < statements.length || ++trap.seen < nth) continue
      this.traps.delete(trap)
      return trap
    }
    return undefined
  }
}

/** The held connection, or a failure if the run ends before the moment comes. */
export function reached(held: Promise<Link>, run: Promise<unknown>): Promise<Link> {
  return Promise.race([
    held,
    run.then((outcome) => Promise.reject(new Error(`The run ended before the moment: ${JSON.stringify(outcome)}`))),
  ])
}
