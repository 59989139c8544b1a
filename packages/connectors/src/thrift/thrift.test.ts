import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { ThriftConnection } from './connection.ts'
import { decodeReply, Struct } from './decode.ts'
import {
  binary,
  bool,
  byte,
  double,
  encodeCall,
  i16,
  i32,
  i64,
  list,
  struct,
  text,
  textMap,
  type Fields,
} from './encode.ts'
import { ApplicationError, ProtocolError } from './wire.ts'

const SEEDED = { seed: 7, numRuns: 200 }

function replyOf(fields: Fields, sequence = 1, kind = 2): Buffer {
  const bytes = encodeCall('m', sequence, fields)
  bytes[3] = kind
  return bytes
}

const framed = (bytes: Buffer): Buffer => Buffer.concat(binary(bytes).parts)

async function connectionTo(answer: (socket: Socket) => void): Promise<ThriftConnection> {
  const server = createServer((socket) => socket.on('data', () => answer(socket)).on('error', () => {}))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const connection = new ThriftConnection(connect((server.address() as AddressInfo).port, '127.0.0.1'))
  onTestFinished(() => void (connection.destroy(), server.close()))
  return connection
}

test('a call has the bytes that the protocol lays down', () => {
  expect(encodeCall('go', 5, { 1: i64(-2n), 2: undefined, 3: list('i16', [i16(258)]) }).toString('hex')).toBe(
    ['80010001', '00000002676f', '00000005', '0a0001fffffffffffffffe', '0f00030600000001' + '0102', '00'].join(''),
  )
})

test('every value reads back exactly', async () => {
  const values = fc.tuple(
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    fc.double(),
    fc.integer(),
    fc.array(fc.string({ unit: 'grapheme' })),
  )
  await fc.assert(
    fc.property(values, ([long, real, whole, words]) => {
      const inner = struct({ 1: i64(long), 2: double(real), 3: i32(whole), 4: bool(true), 5: byte(-1) })
      const reply = decodeReply(
        replyOf({ 0: list('struct', [inner]), 1: list('binary', words.map(text)), 2: textMap({ 键: '值' }) }),
        1,
      )
      const [read] = reply.structs(0)
      expect([read!.i64(1), read!.number(2), read!.number(3), read!.bool(4), read!.number(5)]).toEqual([
        long,
        real,
        whole,
        true,
        -1,
      ])
      expect(Buffer.concat(read!.parts)).toEqual(Buffer.concat(inner.parts))
      expect([reply.texts(1), reply.entries(2).get('键')?.text(0)]).toEqual([words, '值'])
    }),
    SEEDED,
  )
})

test('a damaged reply is refused as such, without making room for what it claims', async () => {
  const whole = replyOf({
    0: struct({ 1: list('binary', [text('ab')]), 2: list('i64', [i64(1n)]), 3: textMap({ a: 'b' }) }),
  })
  for (let size = 0; size < whole.length; size++)
    expect(() => decodeReply(whole.subarray(0, size), 1)).toThrow(ProtocolError)
  await fc.assert(
    fc.property(fc.nat(whole.length - 1), fc.constantFrom(0x7f, 0xff, 0x0c), (at, value) => {
      try {
        // Damage to a value, or to the method's name, cannot be seen.
        return decodeReply(whole.with(at, value), 1) instanceof Struct
      } catch (error) {
        return error instanceof ProtocolError
      }
    }),
    SEEDED,
  )
  const nested = Array.from({ length: 100 }).reduce<Fields>((inner) => ({ 1: struct(inner) }), {})
  expect(() => decodeReply(replyOf(nested), 1)).toThrow('nested too deeply')
  expect(() => decodeReply(whole, 2)).toThrow('another call')
  expect(() => decodeReply(whole, 1).text(0)).toThrow('another type')
})

test('calls that overlap each get their own reply, however it is cut up', async () => {
  let sequence = 0
  const connection = await connectionTo((socket) => {
    const bytes = framed(
      ++sequence === 2 ? replyOf({ 1: text('no such method') }, 2, 3) : replyOf({ 0: i32(sequence) }, sequence),
    )
    socket.write(bytes.subarray(0, 3), () => setTimeout(() => socket.write(bytes.subarray(3)), 1))
  })
  const replies = [1, 2, 3].map(() =>
    connection.call('m', {}).then(
      (reply) => reply.number(0),
      (error: unknown) => error,
    ),
  )
  expect(await Promise.all(replies)).toEqual([1, new ApplicationError('no such method'), 3])
})

test('a frame over the limit, or a closed socket, ends the connection', async () => {
  const flooded = await connectionTo((socket) => socket.write('HTTP/1.1 400'))
  await expect(flooded.call('m', {})).rejects.toThrow('the limit is')
  const closed = await connectionTo((socket) => socket.end(Buffer.of(0, 0, 0, 9, 1)))
  await expect(closed.call('m', {})).rejects.toThrow('closed the connection')
  expect([flooded.usable, closed.usable]).toEqual([false, false])
})
