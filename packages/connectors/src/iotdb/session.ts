// One login on one node. Field ids are those of IoTDB's client.thrift.
import { connect, isIP, type Socket } from 'node:net'
import { connect as connectTls } from 'node:tls'
import { PenstockError, say } from '@penstock/core'
import type { TimePrecision } from '@penstock/formats/series/types'
import { connectionLost, driverMessage, serverName, unreachable } from '../sql/network.ts'
import { ThriftConnection } from '../thrift/connection.ts'
import type { Struct } from '../thrift/decode.ts'
import { bool, i32, i64, struct, text, textMap, type Encoded, type Fields } from '../thrift/encode.ts'
import { FrameTooLong } from '../thrift/wire.ts'
import { watchNode } from './liveness.ts'
import type { IotdbOptions } from './manifest.ts'
import { failureIn, statusError, statusOf, type Node, type Status } from './status.ts'

const PROTOCOL = 2
/** It runs while the client waits, and is a minute if none is given, which a slow sink would exceed. */
const QUERY_TIMEOUT = i64(30n * 24n * 3_600_000n)
const FETCH_ROWS = 10_000
const GOODBYE_MILLISECONDS = 2_000

export interface ServerFacts {
  readonly version: string
  readonly precision: TimePrecision
  /** A longer frame closes the socket, with no status. */
  readonly maxFrameBytes: number | undefined
}

/** A statement's first reply, and each TsBlock of its result. */
export interface Result {
  readonly reply: Struct
  readonly blocks: AsyncGenerator<Uint8Array>
  /** Ends the query, whether or not its rows were read. It never fails. */
  readonly close: () => Promise<void>
}

export function isEncrypted({ tls, tlsCa }: IotdbOptions): boolean {
  return tls !== 'off' || Boolean(tlsCa)
}

export function openSocket({ host, port }: Node, options: IotdbOptions): Socket {
  const { thriftBufferSize: size, tlsCa: ca } = options
  const callback = (length: number, bytes: Uint8Array): true => {
    socket.emit('data', Buffer.from(bytes.subarray(0, length)))
    return true
  }
  const to = { host, port, onread: size ? { buffer: Buffer.alloc(size), callback } : undefined }
  const socket = isEncrypted(options)
    ? connectTls({ ...to, ca, servername: isIP(host) ? undefined : host })
    : connect(to)
  return socket
}

/** A server that speaks the other protocol just hangs up. */
function hungUp(node: Node, { enableRpcCompression: isOn }: IotdbOptions): PenstockError {
  const server = serverName(node)
  return new PenstockError(
    'unreachable',
    say(`${server} closed the connection without an answer.`, `${server} 未作应答就关闭了连接。`),
    say(
      `Try with RPC compression ${isOn ? 'off' : 'on'} (enableRpcCompression): it must match the server’s, as must TLS. Check too that this is IoTDB’s client port.`,
      `请尝试${isOn ? '关闭' : '开启'} RPC 压缩（enableRpcCompression）：它和 TLS 都必须与服务器一致。另请确认这是 IoTDB 的客户端端口。`,
    ),
  )
}

function replyTooLong(node: Node, { message }: FrameTooLong): PenstockError {
  const server = serverName(node)
  return new PenstockError(
    'invalid',
    say(`A reply from ${server} is too long (${message}).`, `${server} 的应答过长（${message}）。`),
    say(
      'Raise the largest Thrift frame (thriftMaxFrameSize), or fetch fewer rows at a time (fetchSize).',
      '请调大 Thrift 最大帧大小（thriftMaxFrameSize），或减少单次获取的行数（fetchSize）。',
    ),
  )
}

function blocksIn(reply: Struct, field: number): Uint8Array[] {
  if (!reply.has(field)) return []
  const { bytes, starts, lengths } = reply.cells(field)
  return Array.from(starts, (start, i) => bytes.subarray(start, start + lengths[i]!))
}

export class IotdbSession {
  readonly node: Node
  facts!: ServerFacts
  private readonly connection: ThriftConnection
  /** Watches the node while a call waits, and gives what ends that. */
  private readonly watch: () => () => void
  private session: Encoded = i64(0n)
  private statement: Encoded = i64(0n)

  private constructor(node: Node, socket: Socket, options: IotdbOptions) {
    const wire = { compact: options.enableRpcCompression, maxFrameBytes: options.thriftMaxFrameSize }
    const connectAgain = (): ThriftConnection => new ThriftConnection(openSocket(node, options), wire)
    this.node = node
    this.connection = new ThriftConnection(socket, wire)
    this.watch = () => watchNode(socket, connectAgain, options.connectionTimeoutMs)
  }

  /** In the table model, `options.database` is the one that statements use. */
  static async open(node: Node, options: IotdbOptions): Promise<IotdbSession> {
    const socket = openSocket(node, options)
    const session = new IotdbSession(node, socket, options)
    const timer = setTimeout(() => session.destroy(new Error('timed out')), options.connectionTimeoutMs)
    try {
      await session.logIn(options)
      return session
    } catch (error) {
      const wasDropped = socket.bytesRead === 0 && /closed the connection|ECONNRESET/.test(driverMessage(error))
      session.destroy()
      if (error instanceof PenstockError) throw error
      throw wasDropped ? hungUp(node, options) : unreachable(node, 'IoTDB', error)
    } finally {
      clearTimeout(timer)
    }
  }

  /** The server ends a session's queries when its socket closes, so nothing needs to name it. */
  readonly id = ''

  get usable(): boolean {
    return this.connection.usable
  }

  /** For a statement with no result. */
  async execute(sql: string): Promise<number> {
    await (await this.query(sql)).close()
    return 0
  }

  async query(sql: string, fetchRows = FETCH_ROWS): Promise<Result> {
    const request = { 1: this.session, 2: text(sql), 3: this.statement, 4: i32(fetchRows), 5: QUERY_TIMEOUT }
    const reply = this.checked(await this.call('executeStatementV2', request))
    const close = async (): Promise<void> => {
      if (!reply.has(2)) return
      await this.call('closeOperation', { 1: this.session, 2: i64(reply.i64(2)), 3: this.statement }).catch(() => {})
    }
    return { reply, blocks: this.fetch(reply, sql, fetchRows), close }
  }

  /** `request` lacks only the session, which is its field 1. A failure may still have stored part of it. */
  async insert(method: 'insertTablet' | 'insertTablets', request: Fields): Promise<Status> {
    return statusOf(await this.call(method, { 1: this.session, ...request }))
  }

  async end(): Promise<void> {
    const timer = setTimeout(() => this.destroy(), GOODBYE_MILLISECONDS)
    await this.call('closeSession', { 1: this.session }).catch(() => {})
    clearTimeout(timer)
    this.destroy()
  }

  destroy(reason?: Error): void {
    this.connection.destroy(reason)
  }

  private async logIn({
    user,
    password = '',
    zoneId = 'UTC',
    version,
    sqlDialect,
    database,
  }: IotdbOptions): Promise<void> {
    const { connection } = this
    const settings = { version, sql_dialect: sqlDialect, ...(sqlDialect === 'table' && database && { db: database }) }
    const request = { 1: i32(PROTOCOL), 2: text(zoneId), 3: text(user), 4: text(password), 5: textMap(settings) }
    const opened = this.checked((await connection.call('openSession', { 1: struct(request) })).struct(0))
    this.session = i64(opened.i64(3))
    this.statement = i64((await connection.call('requestStatementId', { 1: this.session })).i64(0))
    const properties = (await connection.call('getProperties', {})).struct(0)
    this.facts = {
      version: properties.text(1),
      precision: properties.text(3) as TimePrecision,
      maxFrameBytes: properties.has(5) ? properties.number(5) : undefined,
    }
  }

  private async *fetch(first: Struct, sql: string, rows: number): AsyncGenerator<Uint8Array> {
    if (!first.has(2)) return
    const query = i64(first.i64(2))
    const request = { 1: this.session, 2: text(sql), 3: i32(rows), 4: query, 5: bool(true), 6: QUERY_TIMEOUT }
    let blocks = blocksIn(first, 13)
    for (let more = first.has(14) && first.bool(14); more;) {
      // The server works on the next rows while these are used.
      const next = this.call('fetchResultsV2', request)
      next.catch(() => {})
      yield* blocks
      const reply = this.checked(await next)
      more = reply.has(7) && reply.bool(7)
      blocks = blocksIn(reply, 6)
    }
    yield* blocks
  }

  private checked(reply: Struct): Struct {
    const failure = failureIn(statusOf(reply.struct(1)))
    if (failure) throw statusError(this.node, failure)
    return reply
  }

  private async call(method: string, request: Fields): Promise<Struct> {
    const stopWatching = this.watch()
    try {
      return (await this.connection.call(method, { 1: struct(request) })).struct(0)
    } catch (error) {
      if (error instanceof PenstockError) throw error
      this.destroy()
      throw error instanceof FrameTooLong
        ? replyTooLong(this.node, error)
        : connectionLost(this.node, driverMessage(error))
    } finally {
      stopWatching()
    }
  }
}
