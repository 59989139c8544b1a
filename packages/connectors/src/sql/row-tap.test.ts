import { PassThrough } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { rowTexts, type ColumnSchema } from '@penstock/core'
import * as fc from 'fast-check'
import type { FieldPacket } from 'mysql2'
import { expect, test } from 'vitest'
import { SEEDED } from '../../../core/src/values/testing/arbitraries.ts'
import { decodeRows } from '../mysql/decode.ts'
import { resultScanner } from '../mysql/packets.ts'
import { copyProtocol } from '../postgres/decode.ts'
import { tapRows, type RowProtocol } from './row-tap.ts'

const COLUMNS: ColumnSchema[] = [{ name: 'v', type: { kind: 'text' }, nativeType: 'text', nullable: true }]

function integer(value: number, size: number, order: 'BE' | 'LE'): Buffer {
  const bytes = Buffer.alloc(size)
  bytes[`writeInt${order}`](value, 0, size)
  return bytes
}

/** A result of one text column as a server sends it: the driver's part, the rows, and the driver's part again. */
interface Wire {
  readonly protocol: () => RowProtocol
  readonly before: Buffer
  readonly rows: (texts: (string | null)[]) => Buffer[]
  readonly after: Buffer
}

const message = (tag: string, body: Buffer) =>
  Buffer.concat([Buffer.from(tag), integer(body.length + 4, 4, 'BE'), body])
const packet = (body: Buffer) => Buffer.concat([integer(body.length, 4, 'LE'), body])

function lengthCode(length: number): Buffer {
  if (length < 251) return Buffer.from([length])
  return Buffer.concat([
    Buffer.from([length < 65_536 ? 0xfc : 0xfd]),
    integer(length, 4, 'LE').subarray(0, length < 65_536 ? 2 : 3),
  ])
}

const WIRES: Record<string, Wire> = {
  postgres: {
    protocol: () => copyProtocol(COLUMNS),
    before: message('H', Buffer.from([1, 0, 1, 0, 1])),
    rows: (texts) =>
      [
        ...texts.map((text) =>
          Buffer.concat([integer(1, 2, 'BE'), integer(text?.length ?? -1, 4, 'BE'), Buffer.from(text ?? '')]),
        ),
        integer(-1, 2, 'BE'),
      ].map((row, i) => message('d', Buffer.concat([Buffer.alloc(i === 0 ? 19 : 0), row]))),
    after: Buffer.concat([message('c', Buffer.alloc(0)), message('Z', Buffer.from('I'))]),
  },
  mysql: {
    protocol: () => ({
      columnCount: 1,
      scan: resultScanner(() => {}),
      decode: (cells, starts) => decodeRows(cells, starts, COLUMNS, [{ columnType: 253 } as FieldPacket]),
    }),
    before: Buffer.concat([[1], [3, 100, 101, 102], [0xfe, 0, 0, 2, 0]].map((body) => packet(Buffer.from(body)))),
    rows: (texts) =>
      texts.map((text) =>
        packet(
          text === null
            ? Buffer.from([0, 4])
            : Buffer.concat([Buffer.from([0, 0]), lengthCode(text.length), Buffer.from(text)]),
        ),
      ),
    after: packet(Buffer.from([0xfe, 0, 0, 2, 0])),
  },
}

const values = fc
  .tuple(fc.stringMatching(/^[a-z]{3}$/), fc.constantFrom(0, 1, 250, 251, 65_535, 65_536, 400_000))
  .map(([pattern, length]) => ''.padEnd(length, pattern))
const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.nat(300)), { maxLength: 30 })

test.each(Object.entries(WIRES))('%s rows survive any chunking, and the driver gets all else', async (_, wire) => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.option(values), { maxLength: 12 }), chunkSizes, async (texts, sizes) => {
      const socket = new PassThrough()
      const passedOn: Buffer[] = []
      socket.on('data', (chunk: Buffer) => passedOn.push(chunk))
      const bytes = Buffer.concat([wire.before, ...wire.rows(texts), wire.after])
      const send = async () => {
        for (let at = 0, i = 0; at < bytes.length; i++) {
          while (socket.isPaused()) await nextTurn()
          const end = at + (sizes[i % (sizes.length + 1)] ?? 65_536)
          socket.emit('data', bytes.subarray(at, end))
          at = end
        }
      }
      const batches = await Array.fromAsync(tapRows(socket, wire.protocol(), send))
      expect(batches.flatMap((batch) => rowTexts(batch).flat())).toEqual(texts)
      socket.emit('data', Buffer.from('next'))
      expect(Buffer.concat(passedOn)).toEqual(Buffer.concat([wire.before, wire.after, Buffer.from('next')]))
    }),
    { ...SEEDED, numRuns: 60 },
  )
})
